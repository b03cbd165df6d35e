"""Which inputs matter most."""
