"""The driver loop in which a world, a model and an agent meet, and the evaluation beside it."""
