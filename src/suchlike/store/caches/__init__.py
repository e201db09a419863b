"""What is derived from the database or the photos, and can be lost."""
