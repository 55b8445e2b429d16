"""The published baselines and the controls."""
