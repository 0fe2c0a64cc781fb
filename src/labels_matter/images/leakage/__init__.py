"""Finding test images that training has seen, and leaving them out."""
