"""What the command, the server and a cluster cost, and how they scale."""
