"""One file for each kind of figure. Its `paint` puts a result on a sheet."""
