"""Figures that are drawn on demand, and the one function that draws and saves them."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from jostle_analysis.base.files import write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CREATOR = "Jostle"
"""The software that each PNG file names, by which `--overwrite` knows it."""

Drawing = Callable[[], "Figure"]
"""A function that draws one figure."""


@dataclass(frozen=True)
class LazyFigure:
    """A figure that is drawn only when it is saved, since drawing is slow."""

    draw: Drawing
    caption: str = ""
    name: str = ""
    """The stem of its files. The report puts an experiment's name before that of its figures."""


def render_figure(figure: LazyFigure, folder: Path) -> bytes:
    """Draws the figure, saves it as NAME.png and NAME.pdf, and returns the PNG file's content.

    The files hold no date, so equal data give equal files."""
    drawn, images = figure.draw(), {}
    for suffix, metadata in (("png", {"Software": CREATOR}), ("pdf", {"CreationDate": None})):
        image = BytesIO()
        with warnings.catch_warnings():  # a letter that the font lacks is drawn as a box
            warnings.filterwarnings("ignore", r"(?s)Glyph \d+ .*missing from")
            drawn.savefig(image, format=suffix, dpi=200, metadata=metadata)
        drawn.set_layout_engine(None)  # the PDF reuses the layout, which is slow to compute
        images[suffix] = image.getvalue()
        write_atomically(folder / f"{figure.name}.{suffix}", images[suffix])
    return images["png"]
