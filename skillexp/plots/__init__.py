"""Arrays in, matplotlib Figures out. Nothing here uses pyplot or changes its global settings."""
