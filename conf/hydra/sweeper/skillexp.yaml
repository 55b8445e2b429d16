_target_: hydra_plugins.skillexp_sweeper.SkillexpSweeper
max_batch_size: null  # jobs handed to the launcher at a time; null suits the launcher
params: null  # as in Hydra's basic sweeper
