"""The register of kinds. A new image source, encoder, objective or measure is added here."""
