"""From examples to a scorer. `fit.py` has the steps, in order."""
