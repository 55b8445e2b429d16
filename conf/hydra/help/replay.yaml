template: |-
  Compute one trial of a stored run again, and draw where it went, its values, its skills and a greedy episode.

    ${program:replay}                          lists the latest runs
    ${program:replay} run=3f2a91c0 trial=worst
    ${program:replay} "run=hanoi louvain" trial=7

  Settings, with their defaults:
  ${settings_help:}
