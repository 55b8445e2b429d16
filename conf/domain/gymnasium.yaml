# A Gymnasium environment with a transition table P.
_target_: skillexp.domains.gymnasium
id: ???  # such as FrozenLake-v1
kwargs: null  # for gymnasium.make, such as {is_slippery:false}
