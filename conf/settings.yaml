# What train.yaml and each run's config.yaml start from. `sections` holds every setting at its default,
# and skillexp/cli/config.py has the resolvers.
defaults:
  - sections
  - _self_
  - override hydra/sweeper: skillexp
  - override hydra/help: train
  - override hydra/job_logging: none

hydra:
  mode: ${run_mode:}
  # Runs are kept in MLflow, so Hydra makes no folders or files unless you name a folder.
  run:
    dir: .
  sweep:
    dir: ${sweep_dir:${now:%Y-%m-%d},${now:%H-%M-%S}}
    subdir: ${if_own_dir:${hydra.job.num},.}
  output_subdir: ${if_own_dir:.hydra,null}
  # The command reports on its jobs itself.
  hydra_logging:
    root:
      level: WARNING
    loggers:
      hydra_plugins.hydra_optuna_sweeper:
        level: INFO
