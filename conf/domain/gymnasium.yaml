# Any Gymnasium environment with discrete actions.
_target_: skillexp.domains.gymnasium
id: ???  # such as FrozenLake-v1, MountainCar-v0 or MiniGrid-DoorKey-8x8-v0
kwargs: null  # for gymnasium.make, such as {is_slippery:false}
table: null  # true insists on its transition table P, and false ignores it
success: null  # which episodes count: paid, ended, survived or none (default: by its rewards)
fixed_layout: null  # reset every episode of a trial with one seed (default: on MiniGrid)
plane: null  # the two observations that pictures show, such as [0,2]
