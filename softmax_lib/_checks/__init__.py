"""Input is checked here, once. ``arrays`` needs only NumPy; ``frames`` takes tables and labels."""
