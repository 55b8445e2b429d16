# `--help` lists every option and setting.
defaults:
  - settings
  - domain: four_rooms
  - method: graphwave
  - agent: option_q
  - model: auto
  - abstraction: auto
  - change: none
  - skills: auto
  - task: default
  - _self_
  - experiment@_global_: null
