"""Solvers answer every question about a version space; `dispatch` selects one."""
