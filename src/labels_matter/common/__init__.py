"""What every part needs: errors, runs and the version."""
