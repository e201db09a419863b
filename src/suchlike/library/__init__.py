"""The library: indexing, concepts and search, tied together."""
