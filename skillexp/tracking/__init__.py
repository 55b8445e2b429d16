"""Runs in MLflow. Nothing else imports MLflow, and this package does so only when a store is opened."""
