# @package _global_
# Recovery after the goal moves or the doors change, with a known and with a learned model.
tracking:
  experiment: study_change
sweep:
  common: domain=four_rooms training.epochs=400 trials=20 change=goal,doors model=known,learned
  methods: method=primitive,louvain,graphwave,auto
