"""What zoom and glimpse share: views of a photo, the look loop, and whitening."""
