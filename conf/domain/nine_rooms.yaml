# Three by three rooms.
_target_: skillexp.domains.nine_rooms
room_size: 7
slip: 0.0  # chance that a step goes in one of the other three directions
