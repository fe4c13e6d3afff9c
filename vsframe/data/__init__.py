"""Attributes, schemas and datasets, held by column. Nothing here reads or writes a file."""
