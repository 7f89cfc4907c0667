"""The time of every feature, through every interface, beside the peers."""
