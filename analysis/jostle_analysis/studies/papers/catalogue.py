"""Finds a paper's figures by its name."""

from importlib import import_module

from jostle_analysis.base.discovery import modules_in
from jostle_analysis.plotting.files import LazyFigure
from jostle_analysis.results.terms import FUNCTIONAL
from jostle_analysis.studies import papers
from jostle_analysis.studies.papers.figure import PaperFigure, Reproduction


def paper_figures(name: str, source: Reproduction) -> list[tuple[PaperFigure, LazyFigure]]:
    """Those that the result can fill. A paper with no file here has none."""
    module = modules_in(papers).get(name)
    drawn = []
    for figure in getattr(import_module(module), "FIGURES", ()) if module else ():
        result = source.result.experiments.get(figure.experiment)
        if not result or result.label == FUNCTIONAL or result.is_system:
            continue
        is_sound = any(not point.void for point in result.points)
        if is_sound and set(result.axes) <= set(figure.axes):
            caption = f"{figure.number}. {figure.caption}"
            drawing = figure.drawing(source, result)
            drawn += [(figure, LazyFigure(drawing, caption, figure.name))] if drawing else []
    return drawn
