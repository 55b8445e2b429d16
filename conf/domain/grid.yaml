# Your own map, such as # wall, . floor, S start, G goal, H hole.
_target_: skillexp.domains.grid
path: ???
slip: 0.0  # chance that a step goes in one of the other three directions
