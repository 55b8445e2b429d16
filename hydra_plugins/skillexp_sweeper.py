"""The sweeper of skillexp's training command. Every Hydra program loads this file, so it imports little."""

from hydra.core.plugins import Plugins
from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig


class SkillexpSweeper(Sweeper):
    """Hydra's basic sweeper, with presets, checks before computing, and no run made twice."""

    def __init__(self, **settings: object) -> None:
        """The settings are read later from `hydra.sweeper`, since each preset in a sweep may change them."""

    def setup(self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig) -> None:
        self._loader, self._config = hydra_context.config_loader, config
        self._launcher = Plugins.instance().instantiate_launcher(
            hydra_context=hydra_context, task_function=task_function, config=config
        )

    def sweep(self, arguments: list[str]) -> None:
        from skillexp.cli.grid import Grid
        from skillexp.cli.sweep import sweep

        sweep(Grid(self._loader, self._config), self._launcher, self._config.hydra)
