# @package _global_
# Does GraphWave's lead depend on the task? The paper's tasks, random tasks, and every goal in turn.
tracking:
  experiment: study_tasks
sweep:
  domains: domain=empty_room,two_rooms,four_rooms,hanoi
  methods: method=graphwave,louvain,random,primitive
  tasks:
    - task=default,random trials=400
    - task=each_goal trials=2000
