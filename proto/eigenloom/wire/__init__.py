"""Both halves of every packing and frame codec."""
