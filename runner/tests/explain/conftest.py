"""Runs the experiments of this folder with their waits counted."""

from itertools import count
from pathlib import Path

import pytest

from jostle.backends.accounting import Detail
from jostle.backends.target import Target
from jostle.engine.request import Choices
from jostle.workflows.run import RunOptions
from jostle.workflows.search.base_experiment import BaseExperiment
from jostle_analysis.results.blame.explanations import explanations_of

EXPERIMENTS = Path(__file__).with_name("experiments")


@pytest.fixture
def explain(tmp_path):
    """Gives the explanation of an experiment's one scenario, with these assignments."""
    numbers = count()

    def run(name, *assignments, accounting=Detail.CAUSES):
        options = RunOptions(Choices(overrides=assignments), Target(jobs=1))
        base = BaseExperiment.named(str(EXPERIMENTS / f"{name}.toml"), options)
        (explanation,) = explanations_of(
            base.run(base.config, tmp_path / str(next(numbers)), 0, accounting)
        )
        return explanation

    return run
