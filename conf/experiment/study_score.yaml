# @package _global_
# Does the skill score rank skill sets by their regret? Its power was fitted on other families than these.
tracking:
  experiment: study_score
sweep:
  common: task=random seed=1 louvain.engine=igraph
  domains:
    - domain=empty_room,two_rooms,four_rooms,taxi trials=200
    - domain=empty_room domain.rows=8 domain.columns=30 trials=200
    - domain=playroom trials=80
    - domain=four_rooms domain.slip=0.1 trials=100
    - domain=office domain.seed=1 trials=100
    - domain=gymnasium domain.id=FrozenLake8x8-v1 domain.kwargs.is_slippery=false trials=200
  skills:
    - method=primitive,leiden,label_propagation,node_betweenness,eigenoptions,covering,auto,random
    - method=auto method.rings=0
    - method=louvain louvain.resolution=0.05,0.5 louvain.skip_levels=0,1
    - method=louvain skills.structure=flat
    - method=louvain,graphwave,random skills.level=1,2
    - method=graphwave wavelet.scale=0.125,0.25,0.5,1,2,4,8
    - method=graphwave wavelet.scale=0.25,2 clustering.linkage=ward
    - method=graphwave wavelet.scale=by_score clustering.levels=louvain,by_score
