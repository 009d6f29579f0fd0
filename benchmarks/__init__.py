"""Speed beside the peers, and across sizes. Run `python -m benchmarks`."""
