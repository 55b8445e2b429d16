# One room.
_target_: skillexp.domains.empty_room
rows: 11  # inside the outer wall
columns: 11
slip: 0.0  # chance that a step goes in one of the other three directions
