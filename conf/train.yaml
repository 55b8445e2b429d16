# `settings` holds every setting of skillexp/settings.py at its default. `--help` lists them.
defaults:
  - settings
  - domain: four_rooms
  - method: graphwave
  - skills: planned
  - task: default
  - _self_
  - experiment: null
