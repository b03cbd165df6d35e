"""This topic's charts, one to a file."""
