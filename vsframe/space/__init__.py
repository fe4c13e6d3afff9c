"""`VersionSpace`, a thin immutable face over the algorithms."""
