"""Agents: what chooses actions and learns from them."""
