"""Finding photos."""
