"""Brings a stored manifest up to today's format, one step for each earlier one."""

from collections.abc import Callable
from typing import Any

FORMAT = 2

UNTAGGED_DEFAULTS: dict[str, dict[str, Any]] = {
    "fabric-bandwidth": {"skip": 0},
    "fabric-dma": {"burst": 0, "coherent": False, "cached": False},
    "interrupt-latency": {"cold_code": False},
    "pointer-chase": {"stride": "line", "offset": 0, "in_dram": False},
    "stream": {"piece": 4096},
    "zdma-copy": {"placement": "contiguous"},
}
"""The parameters that the tags in stored logs leave out, with the value at which they do, or the
name of that value in the board's geometry."""

Manifest = dict[str, Any]


# The keys that format 1 gained over time. Each value says what a run that lacks the key did, which
# need not be today's default.
_ZYNQMP_EXPERIMENT = {
    "smmu": {"contexts": "partition", "page_size": "4KiB", "victim_sets": 0},
    "freertos": {"tick": "1kHz"},
    "memguard": {
        "budget": 0,
        "period": "30us",
        "event": "l2-refill",
        "sharing": "fixed",
        "cores": {},
    },
    "colours": {"victim": "all", "stressors": "all", "host": "all", "cores": {}},
    "qos": {},
}
_ZYNQMP_BOARD = {
    "gic": {"vsock_interrupt": 140},
    "interconnect": {"posted_write": "0ps"},
    "boot": {"secure_dma": False},
}


def _from_format_1(manifest: Manifest) -> None:
    if "gang" in manifest:
        budget = _table(_table(manifest["gang"]).get("budget"))
        # A budget for a bandwidth counted refills alone.
        budget.setdefault("refills_only", bool(budget.get("llc") or budget.get("dram")))
        return
    manifest.setdefault("hypervisor", "native")
    for entry in map(_table, _table(manifest.get("experiments")).values()):
        if "label" not in entry:  # which a computed experiment has
            _add_keys(_table(entry.get("experiment")), _table(entry.get("board")))
            _add_single_repeats(entry)


def _add_keys(experiment: Manifest, board: Manifest) -> None:
    if "family" not in board:  # a ZynqMP
        _fill(experiment, _ZYNQMP_EXPERIMENT)
        _fill(board, _ZYNQMP_BOARD)
    victim = _table(experiment.get("victim"))
    if victim.get("kind") == "fabric-dma":
        _fill(victim, {"burst": 0})
    if victim.get("kind") == "pointer-chase":
        cache = _table(board.get("cache", board.get("llc")))
        _fill(victim, {"stride": cache.get("line"), "offset": "0B", "in_dram": False})
    if victim.get("kind") == "interrupt-latency":
        _fill(victim, {"cold_code": False})
    if victim.get("kind") == "stream":
        _fill(victim, {"piece": "4KiB"})
    for stressor in map(_table, _table(experiment.get("stressors")).values()):
        if stressor.get("kind") == "fabric-bandwidth":
            _fill(stressor, {"skip": "0B"})


def _add_single_repeats(entry: Manifest) -> None:
    """Each point ran once. A Linux board has rounds, and no repeats."""
    experiment, points = _table(entry.get("experiment")), entry.get("points")
    if "rounds" not in experiment:
        experiment["repeats"] = 1
    for point in map(_table, points if isinstance(points, list) else []):
        point |= {"seeds": [point.get("seed")], "is_split": False}
        point.setdefault("jobs", {})


def _fill(table: Manifest, values: Manifest) -> None:
    """Gives the table those of the nested keys that it lacks."""
    for key, value in values.items():
        if isinstance(value, dict):
            _fill(_table(table.setdefault(key, {})), value)
        else:
            table.setdefault(key, value)


def _table(value: Any) -> Manifest:
    """A step runs before validation, so it passes over whatever is not a table and should be."""
    return value if isinstance(value, dict) else {}


_STEPS: dict[int, Callable[[Manifest], None]] = {1: _from_format_1}


def migrate(manifest: Manifest, version: int) -> Manifest:
    """The manifest in today's format. The file stays as it was written."""
    for step in range(version, FORMAT):
        _STEPS[step](manifest)
    return manifest | {"format": FORMAT}
