"""How many workers to start by default."""

import os


def available_cores() -> int:
    """Count the cores that this process may use, which in a job queue are fewer than the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
