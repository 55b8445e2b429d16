# Skills between the extremes of the Fiedler vector.
_target_: skillexp.discovery.covering
pairs: 8  # pairs of skills, each of which adds an edge
