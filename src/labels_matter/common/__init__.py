"""What every part needs: errors, runs, the tables' names for things, and the version."""
