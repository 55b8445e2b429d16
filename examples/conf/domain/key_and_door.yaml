# Fetch the key, then leave by the door.
_target_: my_domain.key_and_door
size: 7  # cells along a side of the room
