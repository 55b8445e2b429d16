# The stretch of road, and the way that the car rolls.
_target_: my_abstraction.stretch_and_way
stretches: 8
hold: 16
