"""Proofs of labels, conflicts among rows, and their verifier."""
