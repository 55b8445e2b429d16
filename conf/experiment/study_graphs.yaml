# @package _global_
# Which graphs suit GraphWave and which suit Louvain? Generated domains of four families.
tracking:
  experiment: study_graphs
sweep:
  common: task=random trials=40 method=graphwave,louvain
  domains:
    - domain=rooms domain.rows=1,2,3 domain.columns=2,3 domain.room_size=5,7,9 domain.door_width=1,2,4 domain.seed=0,1
    - domain=maze domain.size=5,7,9,12 domain.loops=0,0.05,0.1,0.2,0.4,0.8 domain.seed=range(5)
    - domain=office domain.seed=range(20)
    - domain=hanoi domain.disks=3,4,5,6,7
