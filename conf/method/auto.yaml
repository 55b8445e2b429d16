# Shortest-path skills to every state nearby, and to landmarks further off. Best with agent.n_step=true.
_target_: skillexp.discovery.auto
near: 48  # how many states each level-1 skill covers; 0 for none
width: 256  # skills that a state gets from each ring of landmarks
rings: null  # the most rings of landmarks; null for as many as it takes to cover the domain
nested: true  # whether landmark skills call level 1, or actions
