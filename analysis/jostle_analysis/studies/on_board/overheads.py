"""What each step of a packet's way through the broker costs."""

from functools import partial

import numpy as np

from jostle_analysis.base.statistics import describe
from jostle_analysis.base.wording import number
from jostle_analysis.plotting.files import LazyFigure
from jostle_analysis.plotting.ranges import Row, draw_ranges
from jostle_analysis.results.metrics.packets import OVERHEAD
from jostle_analysis.results.result import ExperimentResult
from jostle_analysis.schedulability.flows import (
    PAPER_OVERHEADS,
    SYMBOLS,
    FlowSet,
    Overheads,
    shared_terms,
)
from jostle_analysis.studies.conclusions import Conclusions
from jostle_analysis.studies.study import Study

STEPS = {
    "HC": "hypercall",
    "PT": "PCI transport",
    "PP": "parsing",
    "QL": "locking a queue",
    "QI": "inserting",
    "QA": "passing a packet",
    "QR": "removing",
    "PS": "looking at a queue",
    "PD": "programming the DMA",
    "FT": "finishing a transfer",
    "IP": "the DMA's interrupt",
    "BR": "waking the receiver",
}


def conclude(result: ExperimentResult) -> Conclusions:
    if not (points := result.having(OVERHEAD + SYMBOLS[0])):
        return Conclusions(["No step was timed; that takes the broker, with probes above 0."])
    pooled = {
        symbol: describe(np.concatenate([p.metrics[OVERHEAD + symbol].samples for p in points]))
        for symbol in SYMBOLS
    }
    table = {
        symbol: {key: round(getattr(each, key), 3) for key in ("min", "mean", "median", "max")}
        for symbol, each in pooled.items()
    }
    vms = result.setting(points[0], "flows.vms")
    ours, theirs = (
        shared_terms(FlowSet((), vms, 1, overheads=each))
        for each in (Overheads.from_ns(table, result.label), PAPER_OVERHEADS)
    )
    stages = ("Sending", "send_max"), ("Each chunk", "dma"), ("Notifying the receiver", "receive")
    answer = [
        f"{words} costs up to {number(getattr(ours, term) / 1000)} ns, against "
        f"{number(getattr(theirs, term) / 1000)} ns by the paper's Table II."
        for words, term in stages
    ]
    answer.append("To analyse flows with these, name this folder as their overheads.")
    rows = [
        Row(
            f"{STEPS[symbol]} ({symbol})",
            each,
            {"Table II's longest": getattr(PAPER_OVERHEADS, symbol).max / 1000},
        )
        for symbol, each in pooled.items()
    ]
    caption = "Each step, over all points. Table II times another implementation."
    figure = LazyFigure(partial(draw_ranges, rows, "Time (ns)", 1, result.label), caption)
    return Conclusions(answer, {"overheads_ns": table}, [figure])


STUDY = Study("What each step of a packet's way through the broker costs", conclude)
