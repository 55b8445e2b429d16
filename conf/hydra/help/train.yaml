template: |-
  Discover skills, train agents with them, and log each run to MLflow.

    ${program:train} domain=hanoi method=louvain agent.alpha=0.2
    ${program:train} -m domain=hanoi,four_rooms method=graphwave,louvain
    ${program:train} experiment=paper

  Repeating a command skips the runs that are finished.

  ${options_help:}

  Settings, with their defaults (training and evaluation: null is the domain's own):
    domain.start, domain.goal         on any domain: a state's name, or a list of them
  ${settings_help:}

  Flags:
    -m, --multirun                    sweep over every combination of the values given as a,b,c or range(5)
    --config-dir FOLDER               also read your own domain/, method/, agent/ and experiment/ files from there
    --config-name config              with --config-dir, repeat the run whose config.yaml is in that folder
    --cfg job                         check and print the configuration, and stop
    hydra/launcher=joblib             run jobs in parallel processes; hydra/launcher=slurm for a cluster
    hydra/sweeper=optuna              tune settings given as 'agent.alpha=interval(0.05,1)' for the least regret
    --hydra-help                      Hydra's other flags
