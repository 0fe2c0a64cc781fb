"""Image sources, the store of decoded images, its split, and leakage."""
