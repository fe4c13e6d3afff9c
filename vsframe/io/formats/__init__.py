"""One module for each file format. Each splits a source into cells."""
