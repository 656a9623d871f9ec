"""Jailhouse as a host. docs/guides/jailhouse.md says how it is used."""
