"""Keeping the library up to date by itself."""
