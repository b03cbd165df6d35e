"""Where the card has evidence for each framework."""
