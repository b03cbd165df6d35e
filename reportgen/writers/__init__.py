"""From results to files: HTML, the PDF, CSV tables and exports."""
