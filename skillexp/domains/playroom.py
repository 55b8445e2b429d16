"""The Playroom (Barto, Singh and Chentanez, 2004), without a map and with actions that can fail."""

from itertools import product
from typing import NamedTuple

from skillexp.domains.naming import StateNames
from skillexp.domains.successors import from_successors
from skillexp.domains.tasks import with_task
from skillexp.mdp.domain import Domain, Schedule
from skillexp.recipes import with_recipe

OBJECTS = LIGHT_SWITCH, MUSIC_SWITCH, BALL, BELL = "light", "music", "ball", "bell"
SUCCESS = 0.75


class State(NamedTuple):
    eye: str
    hand: str
    marker: str
    lit: bool = False
    playing: bool = False
    ringing: bool = False

    def name(self) -> str:
        flags = [flag for flag in ("lit", "playing", "ringing") if getattr(self, flag)]
        return "+".join([f"{self.eye}/{self.hand}/{self.marker}", *flags])

    def won(self) -> bool:
        return self.playing and self.ringing


@with_recipe
def playroom(start: StateNames = None, goal: StateNames = None) -> Domain:
    """Turn on the light, then the music, then kick the ball at the bell.

    `ball/ball/bell+lit` has the eye and the hand on the ball, the marker on the bell, and the light on.
    """
    domain = from_successors(
        [State(eye, hand, marker) for eye, hand, marker in product(OBJECTS, repeat=3)],
        _successors,
        State.won,
        name=State.name,
        schedule=Schedule(epochs=100, epoch_steps=300, evaluation_mode="steps", evaluation_steps=100),
    )
    return with_task(domain, start, goal)


def _successors(state: State) -> dict[str, State | dict[State, float]]:
    if state.won():
        return {}
    state = state._replace(ringing=False)  # the bell rings for one step
    moves: dict[str, State | dict[State, float]] = {
        "look around": {state._replace(eye=thing): 1 / len(OBJECTS) for thing in OBJECTS},
        "hand to eye": _attempt(state, state._replace(hand=state.eye)),
        "marker to eye": _attempt(state, state._replace(marker=state.eye)),
        "eye to hand": state._replace(eye=state.hand),
        "eye to marker": _attempt(state, state._replace(eye=state.marker)),
    }
    if state.eye == state.hand != BELL:
        moves["use"] = _attempt(state, _used(state))
    return moves


def _used(state: State) -> State:
    if state.hand == LIGHT_SWITCH:
        return state._replace(lit=not state.lit)
    if state.hand == MUSIC_SWITCH:
        return state._replace(playing=not state.playing) if state.lit else state
    return state._replace(marker=BALL, ringing=state.marker == BELL)  # the ball flies to the marker


def _attempt(state: State, success: State) -> State | dict[State, float]:
    return state if success == state else {success: SUCCESS, state: 1 - SUCCESS}
