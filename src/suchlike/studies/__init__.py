"""The papers' experiments, on any folder of photos."""
