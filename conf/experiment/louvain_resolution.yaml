# @package _global_
# Ablation: Louvain's resolution, which also sets where GraphWave's tree is cut.
sweep:
  domains: domain=empty_room,two_rooms,four_rooms,hanoi
  methods:
    - method=graphwave,louvain louvain.resolution=0.01,0.02,0.05,0.1,0.25,0.5,1
    - method=primitive
