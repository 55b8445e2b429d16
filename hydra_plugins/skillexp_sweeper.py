"""The sweeper of skillexp's training command. Every Hydra program loads this file, so it imports little."""

from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig


class SkillexpSweeper(Sweeper):
    """Hydra's basic sweeper, with presets, checks before computing, and no run made twice."""

    def __init__(self, **settings: object) -> None:
        """The settings are read later from `hydra.sweeper`, since each preset in a sweep may change them."""

    def setup(self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig) -> None:
        self._arguments = hydra_context, task_function, config

    def sweep(self, arguments: list[str]) -> None:
        from skillexp.cli.sweep import sweep

        sweep(*self._arguments)
