# @package _global_
# Ablation: auto without each of its parts.
tracking:
  experiment: study_auto_parts
sweep:
  common: task=random
  domains:
    - domain=empty_room,nine_rooms trials=300
    - domain=hanoi domain.disks=5 trials=300
    - domain=maze domain.size=16 domain.loops=0 domain.seed=101 trials=300
    - domain=office domain.seed=101 trials=100
  methods:
    - method=auto agent.n_step=false,true
    - method=auto method.near=0 agent.n_step=true
    - method=auto method.nested=false agent.n_step=true
    - method=auto method.rings=0,1 agent.n_step=true
    - method=auto method.width=64 agent.n_step=true
