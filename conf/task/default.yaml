# @package _global_
# The domain's own start and goal.
task: default
