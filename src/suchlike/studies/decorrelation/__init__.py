"""The experiments of the de-correlation paper."""
