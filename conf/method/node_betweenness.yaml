# A skill to each local maximum of betweenness.
_target_: skillexp.discovery.node_betweenness
reach: 30  # how many of the states nearest its subgoal a skill covers
