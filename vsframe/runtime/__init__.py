"""Timeouts, progress, compilation on demand, threads, processes and bitsets."""
