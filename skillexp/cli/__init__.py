"""The two commands. Nothing else imports Hydra."""
