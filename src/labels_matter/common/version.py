"""The release. It stands here because a conda environment has the source but not its metadata."""

VERSION = "0.1.1"
