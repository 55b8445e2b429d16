# No skills: the agent has only the actions.
_target_: skillexp.discovery.primitive
