# `sections` holds every setting at its default. `python analyze.py --help` lists them.
defaults:
  - sections
  - _self_
  - override hydra/job_logging: none

hydra:
  run:
    dir: .
  sweep:
    dir: .
    subdir: .
  output_subdir: null
