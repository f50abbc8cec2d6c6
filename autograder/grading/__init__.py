"""A pure step: the cells that were run and how they ended go in, and a result comes out."""
