"""What only a search needs: the paper's query expansions, and questions for the user."""
