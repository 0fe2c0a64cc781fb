"""Vectors for labels and concepts: word vectors, SPoSE, and those of the toy world."""
