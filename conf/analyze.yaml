# Every setting, with its default, is listed by `python analyze.py --help`.
defaults:
  - settings
  - _self_
