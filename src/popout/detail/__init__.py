"""The detail stage: from a coarse map to an alpha matte at the photo's full size."""
