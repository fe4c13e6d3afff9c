"""The least objective (weighted errors + penalty × complexity), and what follows from it."""
