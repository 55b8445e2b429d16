# To repeat this run: skillexp-train --config-dir FOLDER --config-name config force=true
defaults:
- settings
- _self_
domain:
  _target_: skillexp.domains.hanoi
  disks: 3
  _name_: hanoi
method:
  _target_: skillexp.discovery.primitive
  _name_: primitive
agent:
  _option_: option_q
  alpha: 0.4
  gamma: 1.0
  epsilon: 0.1
  initial_value: 0.0
  alpha_decay: 0.0
  epsilon_decay: 0.0
  _name_: option_q
model:
  _option_: known
  _name_: known
change:
  _option_: none
  _name_: none
skills: {}
training:
  epochs: 5
  epoch_steps: 100
  time_limit: 0
evaluation:
  mode: steps
  steps: 100
  runs: 5
  every: 1
task: random
trials: 3
seed: 0
tracking:
  experiment: skillexp
