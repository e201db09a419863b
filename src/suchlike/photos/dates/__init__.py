"""When a photo was taken, from whatever says so: its sidecar, itself, an export, its name."""
