# @package _global_
# Every method on the domains of Evans and Şimşek, with flat and single-level Louvain skills.
tracking:
  experiment: baselines
sweep:
  tasks: task=default,random
  methods:
    - domain=nine_rooms,maze,taxi,playroom,office method=primitive,louvain,leiden,graphwave,random,auto
    - domain=nine_rooms,maze,taxi,playroom,office method=label_propagation,edge_betweenness,node_betweenness
    - domain=nine_rooms,maze,taxi,playroom,office method=eigenoptions,covering
    - domain=nine_rooms,maze,taxi,playroom,office method=louvain skills.structure=flat
    - domain=nine_rooms,maze,office method=louvain skills.level=1,2,3,4
    - domain=taxi method=louvain skills.level=1,2,3
    - domain=playroom method=louvain skills.level=1,2
