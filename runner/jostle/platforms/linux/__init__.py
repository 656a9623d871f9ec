"""Any machine that runs Linux: this one, or another over SSH. docs/guides/linux.md is the guide."""
