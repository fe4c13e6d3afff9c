"""Inferring the header, id columns, column types and labels of a table."""
