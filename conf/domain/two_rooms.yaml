# Two rooms joined by a door.
_target_: skillexp.domains.two_rooms
rows: 11  # inside the outer wall
columns: 19
slip: 0.0  # chance that a step goes in one of the other three directions
