"""The measures of `evaluate`, beside those of PySODMetrics."""
