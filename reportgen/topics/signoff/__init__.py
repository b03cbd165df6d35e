"""Who approved the card."""
