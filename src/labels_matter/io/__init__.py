"""Tables, feature files and downloads, and writing a file whole or not at all."""
