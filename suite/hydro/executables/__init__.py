"""Drive a real SWAT executable. ``seam`` says what a kind of project provides, and the rest serves every kind."""
