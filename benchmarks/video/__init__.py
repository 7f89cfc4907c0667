"""Benchmarks of tracking and reframing, on the clips of DAVIS 2016."""
