# Shortest-path skills to every state nearby, and to landmarks further off. Best with agent.n_step=true.
defaults:
  - /catalog/auto@_here_  # its function and settings, from skillexp/catalog.py
