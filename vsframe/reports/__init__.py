"""Frozen results: what a command computed, and what it omitted and why."""
