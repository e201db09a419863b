"""Clips: which of their frames are worth a look, and those frames as upright sRGB pictures."""
