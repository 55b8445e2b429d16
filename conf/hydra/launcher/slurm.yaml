# One SLURM job for each run. Needs the extra `slurm`, and an MLflow server as tracking.uri.
defaults:
  - submitit_slurm

name: skillexp
timeout_min: 60
cpus_per_task: 2
mem_gb: 2
array_parallelism: 64
