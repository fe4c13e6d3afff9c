"""Reading tables and saved files. docs/tables.md lists the reader's rules.

`sources` and `formats` only split a source into a `RawTable` of cells as written. `inference`
alone gives them meaning, once the options are known. `read_table` and `read_instances` assemble
the result. Rules look at a column's distinct values, never at each cell.
"""
