# A random maze.
_target_: skillexp.domains.maze
size: 12  # junctions along a side
loops: 0.1  # share of the inner walls that are opened: 0 is a tree
seed: 0  # of the map; trials have their own
slip: 0.0  # chance that a step goes in one of the other three directions
