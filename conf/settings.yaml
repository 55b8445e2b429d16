# What train.yaml and each run's config.yaml start from. `sections` holds every setting at its default,
# and skillexp/cli/config.py has the resolver `skillexp`.
defaults:
  - sections
  - _self_
  - override hydra/sweeper: skillexp
  - override hydra/help: null
  - override hydra/job_logging: none

hydra:
  # Runs are kept in MLflow, so Hydra makes no folders or files unless you name a folder.
  run:
    dir: .
  sweep:
    dir: ${skillexp:sweep_dir}
    subdir: ${skillexp:subdir}
  output_subdir: ${skillexp:output_subdir}
  # The command reports on its jobs itself.
  hydra_logging:
    root:
      level: WARNING
    loggers:
      hydra_plugins.hydra_optuna_sweeper:
        level: INFO
