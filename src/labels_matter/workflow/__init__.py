"""What the rules need: the plan, paths, resources and stamps."""
