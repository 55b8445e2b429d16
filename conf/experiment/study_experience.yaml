# @package _global_
# Skills from experience on random tasks, in domains that they were not developed on.
tracking:
  experiment: study_experience
sweep:
  common: task=random trials=20 louvain.engine=python_louvain
  domains:
    - domain=two_rooms,nine_rooms,taxi,playroom
    - domain=four_rooms domain.slip=0.1
    - domain=hanoi domain.disks=5
    - domain=maze domain.size=14 domain.seed=101
    - domain=office domain.seed=101
  methods:
    - method=primitive,louvain,graphwave,auto model=learned
    - method=auto method.near=0 method.rings=0 model=learned
    # Without frontier skills, the graph stays partly seen for longer.
    - method=louvain,graphwave model=learned model.frontier=false
    - method=louvain,graphwave model=known
