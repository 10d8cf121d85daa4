"""From an assignment's source to its key, its handout and its autograder."""
