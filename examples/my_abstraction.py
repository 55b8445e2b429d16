"""An abstraction for MountainCar: the stretch of road that the car is on, and the way that it rolls."""


def stretch_and_way(observation, stretches):
    position, velocity = observation
    return int((position + 1.2) / 1.8 * stretches), bool(velocity > 0)
