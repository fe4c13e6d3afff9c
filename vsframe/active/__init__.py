"""Active learning: queries and teaching sets."""
