"""What the embedded engine refuses. An option is refused by name where it is active and would change flow."""
