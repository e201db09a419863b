"""The commands that keep a library up to date and safe."""
