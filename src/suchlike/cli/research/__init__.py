"""The commands that run the papers' methods and experiments."""
