"""From a path or the name of a callable to a Python object."""
