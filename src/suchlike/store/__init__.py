"""The database, which is the only truth, and the caches derived from it."""
