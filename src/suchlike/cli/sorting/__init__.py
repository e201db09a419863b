"""The commands that teach concepts and sort photos by them."""
