# @package _global_
# Ablation: how many levels of skills the agent has, counted from the finest.
sweep:
  domains: domain=two_rooms,four_rooms,nine_rooms,hanoi
  methods:
    - method=graphwave,louvain skills.depth=1,2,3,4
    - method=primitive
