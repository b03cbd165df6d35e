"""From a file, a query or a frame to its column names and its cells as they are stored."""
