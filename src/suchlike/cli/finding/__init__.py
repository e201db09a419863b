"""The commands that find photos."""
