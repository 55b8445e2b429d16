"""A workbench for research on skill hierarchies in reinforcement learning."""
