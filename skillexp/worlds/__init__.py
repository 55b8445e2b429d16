"""Worlds: what an agent acts in, through `reset` and `step`."""
