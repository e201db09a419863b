"""Saved concepts: teaching, sharing and applying them."""
