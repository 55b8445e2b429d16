# @package _global_
# Planners against the model-free agent, with and without skills; and their cost in a large office.
tracking:
  experiment: study_planners
sweep:
  agents: agent=option_q,dyna_q,prioritized_sweeping,r_max model=learned task=random louvain.engine=igraph
  methods: method=primitive,louvain
  domains:
    - domain=nine_rooms trials=20
    - domain=four_rooms domain.slip=0.1 trials=20
    - domain=office domain.floors=8 domain.seed=102 change=goal trials=5
