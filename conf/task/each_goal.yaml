# @package _global_
# Each possible goal in turn, one for each trial.
task: each_goal
