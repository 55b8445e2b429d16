# @package _global_
# 120 settings each of Louvain and GraphWave, on domains that auto was developed on.
tracking:
  experiment: study_tuning
sweep:
  common: task=random trials=40
  domains:
    - domain=four_rooms,two_rooms,hanoi,office
    - domain=maze domain.size=10
    - domain=rooms domain.room_size=8
  methods:
    - method=louvain louvain.resolution=0.005,0.01,0.02,0.05,0.1,0.2,0.35,0.5,0.75,1 louvain.skip_levels=0,1,2 skills.structure=hierarchical,flat
    - method=graphwave wavelet.scale=0.1,0.25,0.5,1,2,4,8,16,32,auto clustering.linkage=average,ward,edge_average clustering.levels=louvain,geometric
  updates: agent.n_step=false,true
