"""The searches of `jostle hunt` and `jostle tune`. docs/guides/hunt.md is the guide."""
