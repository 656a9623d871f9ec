"""Several result folders as one document, by interference channel. See docs/guides/evidence.md."""
