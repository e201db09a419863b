"""Finding what is damaged in a database, and saving the rest."""
