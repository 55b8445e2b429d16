# Light, music and a bell, with actions that can fail.
_target_: skillexp.domains.playroom
