"""What a hypothesis language is, blocks to build one from, and how plugins are found."""
