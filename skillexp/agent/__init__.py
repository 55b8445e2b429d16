"""The compiled learner and its evaluation."""
