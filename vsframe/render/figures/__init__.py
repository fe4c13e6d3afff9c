"""Pictures. Graphviz and matplotlib are imported only when one is drawn."""
