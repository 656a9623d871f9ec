"""The names and paths of the files in a result folder."""

from pathlib import Path

MANIFEST = "manifest.json"
RERUN = "rerun"
CHECKSUMS = f"{RERUN}/SHA256SUMS"

# The endings of a point's raw files.
LOG = "log"
OUTPUT = "out"
FAILURE_NOTE = "failed.txt"
CAPTURE = "ila.csv"
BOARD_NAME = "board.txt"
WAITS = "waits.json"


def raw_path(folder: Path, experiment: str, number: int, ending: str) -> Path:
    return folder / "raw" / experiment / f"{number:04}.{ending}"


def output_paths(folder: Path) -> list[Path]:
    """The files that hold what the jobs of a run logged or printed."""
    return sorted(folder.glob(f"raw/*/*.{OUTPUT}"))


def board_of(folder: Path, experiment: str, number: int) -> str | None:
    """The name of the real board that ran a point."""
    path = raw_path(folder, experiment, number, BOARD_NAME)
    return path.read_text("utf-8", errors="replace").strip() if path.exists() else None


def computed_path(folder: Path, experiment: str) -> Path:
    """The file that lists each computed point's metrics, each as its unit and its value."""
    return folder / "raw" / experiment / "computed.json"
