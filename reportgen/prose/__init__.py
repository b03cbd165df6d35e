"""How a card names its inputs and writes its numbers, in pages and charts alike."""
