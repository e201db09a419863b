"""Listing the photos under a folder, without opening any."""
