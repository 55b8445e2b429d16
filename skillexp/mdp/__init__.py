"""Domains and tasks as arrays, the state graph, and exact returns."""
