"""Models: what the agent believes about the dynamics, from which its skills are built."""
