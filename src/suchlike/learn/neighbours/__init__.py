"""The nearest others of each photo in a whole library, and the groups that they make."""
