# @package _global_
# auto against Louvain and GraphWave, default and tuned, on domains that it was not developed on.
tracking:
  experiment: study_auto
sweep:
  common: task=random agent.n_step=false,true
  domains:
    - domain=empty_room,nine_rooms,taxi,playroom trials=300
    - domain=hanoi domain.disks=5 trials=300
    - domain=two_rooms domain.slip=0.1 trials=300
    - domain=rooms domain.rows=3 domain.columns=4 domain.room_size=6 domain.door_width=2 domain.seed=101 trials=300
    - domain=maze domain.size=16 domain.loops=0 domain.seed=101 trials=300
    - domain=maze domain.size=20 domain.loops=0.3 domain.seed=102 trials=300
    - domain=office domain.seed=101 trials=300
    - domain=office domain.floors=8 domain.seed=102 trials=20 louvain.engine=python_louvain
  methods:
    - method=auto method.width=256
    - method=louvain,graphwave
    # The best settings of study_tuning.
    - method=louvain louvain.resolution=0.2 louvain.skip_levels=0
    - method=graphwave wavelet.scale=0.25 clustering.linkage=ward
