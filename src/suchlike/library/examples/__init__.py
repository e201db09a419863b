"""Vectors of the photos that a user names, in the library or not."""
