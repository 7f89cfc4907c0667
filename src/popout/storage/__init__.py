"""Where files lie, on a disk or behind a URL, and the rule for writing them. It knows no format."""
