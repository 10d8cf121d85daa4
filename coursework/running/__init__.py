"""Run a student's code in confinement, and observe what it returns."""
