# @package _global_
# Ablation: how far the heat of GraphWave spreads.
sweep:
  domains: domain=empty_room,two_rooms,four_rooms,hanoi
  methods:
    - method=graphwave wavelet.scale=0.1,0.25,0.5,1,2,4
    - method=louvain,primitive
