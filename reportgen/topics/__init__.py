"""What a card is about, with one folder for each topic."""
