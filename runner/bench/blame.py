"""How true `jostle explain` is, and what its accounting costs, on the experiments of its tests.

Each experiment runs with and without accounting in turn. Arguments are seeds.
"""

import resource
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from jostle.backends.accounting import Detail
from jostle.backends.target import Target
from jostle.engine.request import Choices
from jostle.workflows.run import RunOptions
from jostle.workflows.search.base_experiment import BaseExperiment
from jostle_analysis.results.blame.explanations import Explanation, explanations_of

EXPERIMENTS = Path(__file__).parents[1] / "tests/explain/experiments"


def cpu_time() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(each.ru_utime + each.ru_stime for each in usages)


def run(
    path: Path, seed: int, accounting: Detail | None, *changes: str
) -> tuple[Explanation, float]:
    options = RunOptions(Choices(overrides=changes, seed=seed), Target(jobs=1))
    base, start = BaseExperiment.named(str(path), options), cpu_time()
    with TemporaryDirectory() as folder:
        (explanation,) = explanations_of(base.run(base.config, Path(folder, "out"), 0, accounting))
        _ = explanation.blame  # while its files are there
    return explanation, cpu_time() - start


def main(*seeds: str) -> None:
    print("experiment, seed, explained, bystander, charged, given back, time over a plain run")
    for path in sorted(EXPERIMENTS.glob("*.toml")):
        for seed in map(int, seeds or "123"):
            without, _ = run(path, seed, None, "scenarios.all=['bystander']")  # this one builds
            (_, plain), (explanation, counted) = (
                run(path, seed, each) for each in (None, Detail.SITES)
            )
            assert explanation.blame
            charged = explanation.blame.mean.by_culprit()
            shares = [charged.get(name, 0) / explanation.added for name in ("bystander", "hog")]
            given_back = (explanation.mean - without.mean) / explanation.added
            figures = explanation.blame.mean.explained, *shares, given_back, counted / plain
            print(path.stem, seed, *(f"{each:.2f}" for each in figures), sep=", ", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
