"""The correctors, and the parts that they share."""
