"""Fetching weights, and building, checking and running ONNX graphs."""
