"""HTML. Each result becomes a list of blocks, and one template makes them a page or a fragment."""
