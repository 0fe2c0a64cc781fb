"""The race for the best labels: its heats, its rankings, and the training of its winner."""
