"""Benchmarks of cut-outs."""
