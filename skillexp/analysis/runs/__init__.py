"""Selecting runs: pooling them into configurations, naming those, and finding their baselines."""
