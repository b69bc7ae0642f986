"""Septic systems and the carbon models. Only a project that has them compiles their processes."""
