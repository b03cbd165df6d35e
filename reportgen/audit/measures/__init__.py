"""What is measured on the rows, with one file for each part of the card."""
