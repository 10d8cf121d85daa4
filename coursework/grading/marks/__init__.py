"""What the markers entered, merged with the scores into totals."""
