"""The database's rows, which are the only truth."""
