"""The pictures and tables that the replay command writes."""

from pathlib import Path

from skillexp.csv_files.writing import write_csv
from skillexp.experiment.replayed import Replay
from skillexp.plots.episode import add_warning
from skillexp.plots.trial import draw_trial
from skillexp.tracking.pictures import hierarchy_files, painters, trial_drawings
from skillexp.tracking.record import write_files


def write_replay(replayed: Replay, out: Path) -> Path:
    """Write into a folder of `out` whose name says if the replay is not the original, and return that."""
    folder = out / f"{replayed.run_id[:8]}_trial_{replayed.number}{'' if replayed.original else '_changed'}"
    folder.mkdir(parents=True, exist_ok=True)
    figures = {"trial.png": draw_trial(replayed)}
    for name, arguments in trial_drawings(replayed).items():
        figures[name] = add_warning(painters()[name](*arguments), replayed)
    for name, figure in figures.items():
        figure.savefig(folder / name, dpi=120, bbox_inches="tight")
    write_files(folder, hierarchy_files(replayed))
    _write_episode(replayed, folder / "episode.csv")
    return folder


def _write_episode(replayed: Replay, path: Path) -> None:
    episode, names = replayed.episode, replayed.domain.state_names
    states = [names[state] if state >= 0 else "" for state in episode.states.tolist()]
    actions = [replayed.domain.action_names[action] for action in episode.actions.tolist()]
    skills = [" > ".join(map(str, running)) for running in episode.skills]
    rows = zip(states[:-1], skills, actions, episode.rewards.tolist(), states[1:], strict=True)
    write_csv(path, ["state", "skills", "action", "reward", "next_state"], rows)
