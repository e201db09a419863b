"""Results in the forms that other programs read: sidecars, albums, tables and galleries."""
