# @package _global_
# Ways to rebuild skills from experience, on Four Rooms under the protocol of Evans and Şimşek.
tracking:
  experiment: study_rebuilds
sweep:
  common: domain=four_rooms evaluation.mode=episode evaluation.steps=40
  methods:
    - method=primitive model=learned
    - method=louvain,graphwave,auto model=known,learned
    - method=louvain model=learned model.rebuild=replace,update,transfer model.frontier=false,true
    # Without any skills of its own, auto leaves only the frontier skills.
    - method=auto method.near=0 method.rings=0 model=learned
