"""The release. It stands here because a conda environment has the source but not its metadata."""

VERSION = "0.1.1"
FIRST_RELEASE = "0.1.0"  # It trained whatever does not record a release.
