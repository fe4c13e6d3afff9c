"""Functions of a language and examples."""
