# Your own map: # wall, . floor, S start, G goal.
_target_: skillexp.domains.grid
path: ???
slip: 0.0  # chance that a step goes in one of the other three directions
