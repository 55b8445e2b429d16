# @package _global_
# Tune the agent for the least regret with Optuna, on the domain and method that you choose.
defaults:
  - override /hydra/sweeper: optuna

tracking:
  experiment: tune
hydra:
  sweeper:
    direction: minimize
    n_trials: 30
    n_jobs: 1
    sampler:
      seed: 0  # The same settings are then tried again, so a repeated command reuses its runs.
    params:
      agent.alpha: interval(0.05,1)
      agent.epsilon: tag(log,interval(0.01,0.5))
