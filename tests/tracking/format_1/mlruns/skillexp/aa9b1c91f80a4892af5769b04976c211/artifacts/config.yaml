# To repeat this run: skillexp-train --config-dir FOLDER --config-name config force=true
defaults:
- settings
- _self_
domain:
  _name_: hanoi
  _target_: skillexp.domains.hanoi
  disks: 3
method:
  _name_: louvain
  _target_: skillexp.discovery.louvain
  louvain: ${louvain}
task: random
trials: 3
seed: 0
louvain:
  resolution: 0.05
  skip_levels: 1
  engine: python_louvain
skills:
  name: planned
  structure: hierarchical
  level: null
  depth: null
agent:
  alpha: 0.4
  gamma: 1.0
  epsilon: 0.1
  initial_value: 0.0
  n_step: false
training:
  epochs: 5
  epoch_steps: 100
evaluation:
  mode: steps
  steps: 100
  runs: 5
  every: 1
tracking:
  experiment: skillexp
