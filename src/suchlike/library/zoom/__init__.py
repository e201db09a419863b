"""Zoom over a library's photos."""
