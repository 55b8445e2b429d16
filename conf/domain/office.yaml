# A random office building, with about 1,300 states a floor.
_target_: skillexp.domains.office
floors: 1
seed: 0  # of the map; trials have their own
slip: 0.0  # chance that a step goes in one of the other three directions
