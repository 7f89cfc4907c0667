"""Scripts that measure accuracy, time and memory. See docs/benchmarks.md."""
