"""The fixed words of a result folder: labels, and the names of the control and of a case."""

from typing import Any

SOLO = "solo"
"""The scenario of one victim with no stressors, which is the control of the others."""
TOGETHER = "together"
"""The scenario of several victims with no stressors."""
VICTIM, VICTIMS = "victim", "victims"
"""The table of the one victim that has no name, which is also its label, and that of the others."""
CASE = "case"
"""The axis of a sweep on which an experiment's cases lie."""
NATIVE = "native"
"""The hypervisor of a run that has none."""
EXPLAIN, GANG, HUNT, TUNE = "explain", "gang", "hunt", "tune"
"""A manifest has one of these keys if its folder is from that command."""

SIMULATED, MEASURED, FUNCTIONAL, COMPUTED = "simulated", "measured", "functional", "computed"
"""The labels, which say where numbers come from."""
UNVERIFIED = "unverified"
"""The label of a board whose firmware has not said whether it runs on silicon."""

GUEST_BUILD = "guest build ID"
"""The key, among a manifest's images, of the guest that a board reported."""

Table = dict[str, Any]
