"""One page on how a class did."""
