# @package _global_
# A start and a distant goal, drawn anew for each trial.
task: random
