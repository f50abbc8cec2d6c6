"""Run cells under limits. Nothing here knows of points or students."""
