"""Correct gauges for the precipitation that wind carries past them. docs/undercatch.md is the manual."""
