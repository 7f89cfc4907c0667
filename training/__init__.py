"""Scripts that fit the parameters shipped in the package. See docs/training.md."""
