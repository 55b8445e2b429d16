# A lattice of square rooms with doors at random places.
_target_: skillexp.domains.rooms
rows: 2  # of rooms
columns: 3
room_size: 7
door_width: 1
seed: 0  # of the map; trials have their own
slip: 0.0  # chance that a step goes in one of the other three directions
