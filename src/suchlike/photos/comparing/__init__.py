"""Whether two photos are copies of one picture, and which was made from the other."""
