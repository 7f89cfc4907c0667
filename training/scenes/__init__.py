"""Composed scenes: the pictures that users bring and DUTS lacks, each with an exact alpha."""
