# The Tower of Hanoi on three pegs.
_target_: skillexp.domains.hanoi
disks: 4
