# Your own CSV with the columns state, action, next_state, reward, and optionally probability, terminal.
_target_: skillexp.domains.table
path: ???
start: ???  # a state, or a list such as [a,b]
