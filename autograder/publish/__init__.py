"""The book: its Sphinx extension, its figure style, and the command that builds it."""
