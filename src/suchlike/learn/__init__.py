"""Vectors to scores: arrays only."""
