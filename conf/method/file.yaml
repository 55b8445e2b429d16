# A hierarchy.csv, of ours or another tool's.
_target_: skillexp.discovery.file
path: ???  # CSV with the columns state, level_1, level_2, …, finest first
