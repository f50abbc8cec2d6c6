"""An autograder for Gradescope: the zip that we build, and the program in it."""
