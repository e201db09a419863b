"""Results in the forms that other programs read: albums, tables and galleries."""
