"""Everything that a run writes for people and platforms to read."""
