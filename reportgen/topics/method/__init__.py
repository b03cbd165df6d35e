"""How the card was made."""
