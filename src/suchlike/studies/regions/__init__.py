"""The experiments of the sequential-regions paper, and of zoom."""
