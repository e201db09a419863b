"""Tags in XMP sidecars."""
