"""Sorting photos into classes: measuring it, correcting it, and checking a data set's labels."""
