"""Looking after a library: its folders, its status and its encoder."""
