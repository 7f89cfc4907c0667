"""Mask transfer (Wang, Yan and Zhou): windows, their descriptors, and the masks that they carry."""
