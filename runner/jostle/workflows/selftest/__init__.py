"""Checks that a board is what its board file says, and probes what no document settles.
docs/guides/selftest.md is the manual."""
