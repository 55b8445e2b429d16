# To repeat this run: skillexp-train --config-dir FOLDER --config-name config force=true
defaults:
- settings
- _self_
domain:
  _name_: hanoi
  _target_: skillexp.domains.hanoi
  disks: 3
method:
  _name_: primitive
  _target_: skillexp.discovery.primitive
task: random
trials: 3
seed: 0
agent:
  alpha: 0.4
  gamma: 1.0
  epsilon: 0.1
  initial_value: 0.0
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
