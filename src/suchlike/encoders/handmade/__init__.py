"""Descriptors that need no weights."""
