"""From what a method found to the one table of skills that the agent sees."""
