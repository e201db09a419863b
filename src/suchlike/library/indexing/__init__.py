"""Bringing the library into step with its folders."""
