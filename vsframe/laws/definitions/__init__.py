"""The laws, grouped by the methods that they test."""
