"""The measures of one map against its mask."""
