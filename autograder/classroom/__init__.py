"""A class folder: its roster, submissions, gradebook and feedback."""
