# @package _global_
# Skills and planners on Pinball, MountainCar, Acrobot and MiniGrid, from reset and step alone.
tracking:
  experiment: environments
sweep:
  domains:
    - domain=pinball domain.layout=easy,hard trials=10
    - domain=gymnasium domain.id=MountainCar-v0,Acrobot-v1 trials=5
    - domain=gymnasium trials=4
      domain.id=MiniGrid-FourRooms-v0,MiniGrid-DoorKey-8x8-v0,MiniGrid-MultiRoom-N4-S5-v0,MiniGrid-KeyCorridorS3R2-v0
  methods:
    - method=primitive,graphwave,louvain,eigenoptions,auto
    - method=primitive agent=dyna_q,prioritized_sweeping,r_max
