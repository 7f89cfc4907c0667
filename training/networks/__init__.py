"""PyTorch definitions of the trained networks and the loop that trains them."""
