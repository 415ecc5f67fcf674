"""The catalog and the segments on disk. See docs/index-format.md."""
