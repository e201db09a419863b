"""TIFF of any depth and layout, of which only the tiles that are needed are decoded."""
