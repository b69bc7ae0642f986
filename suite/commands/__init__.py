"""Sub-commands that `suite.cli` mounts. Like it, they hold arguments and no logic."""
