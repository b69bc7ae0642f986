"""Read a SWAT-CUP project."""
