# Subgoals that lie on the successful episodes. It needs model=learned.
_target_: diverse_density.diverse_density
subgoals: 3
margin: 4  # steps at each end of an episode that are passed over
