# Solve each skill exactly.
name: planned
