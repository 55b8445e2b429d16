# @package _global_
# Do the default settings learn under chance, cliffs and traps? Run it in a clone, for the table's path.
tracking:
  experiment: study_defaults
sweep:
  common: trials=20 method=primitive,louvain,graphwave,auto evaluation.every=100 evaluation.runs=500
  lengths: training.epochs=100,1000,3000
  domains:
    - domain=gymnasium domain.id=FrozenLake-v1,FrozenLake8x8-v1,CliffWalking-v1,CliffWalkingSlippery-v1
    - domain=gymnasium domain.id=Taxi-v4 domain.kwargs={is_rainy:true}
    - domain=four_rooms,two_rooms domain.slip=0.1
    - domain=four_rooms domain.slip=0.3
    - domain=table domain.path=examples/traps.csv domain.start=camp
