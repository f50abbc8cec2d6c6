"""Read a source notebook into challenges, and find the answers in what was handed in."""
