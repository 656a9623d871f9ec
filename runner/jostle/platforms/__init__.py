"""A platform is a family of chips. Each is a package here, whose `definition.py` has a `PLATFORM`.

A board file names its platform with the key `family`. docs/internals/new-soc.md is the guide.
"""

DEFAULT_PLATFORM = "zynqmp"
DEFAULT_BOARD = "zcu104"
