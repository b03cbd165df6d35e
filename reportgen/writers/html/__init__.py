"""The card as HTML for the screen and for print, and the small pages that list and compare runs."""
