"""Times reportgen beside its peers: `python -m benchmarks.run --help`."""
