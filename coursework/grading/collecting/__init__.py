"""Who handed in which files, and which notebook counts."""
