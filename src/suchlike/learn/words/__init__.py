"""Words to scores: the scorer, its cut-off, and which photos are worth reading."""
