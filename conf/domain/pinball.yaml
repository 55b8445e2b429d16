# A ball with continuous position and velocity, pushed past obstacles into a target.
_target_: skillexp.domains.pinball
layout: easy  # or hard, which trains twice as long
path: null  # a .cfg file, in place of the layout
