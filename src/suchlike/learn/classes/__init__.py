"""Classes that compete for a photo: sorting into them, and finding the labels that look wrong."""
