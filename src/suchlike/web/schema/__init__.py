"""The JSON that the API takes and gives. Its keys are promises: add, but never change."""
