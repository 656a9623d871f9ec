"""What --set says is what runs, whatever the file's sweep and cases say."""

import pytest

from jostle.engine.request import Choices, request_experiment
from jostle.workflows.gang.file import read_gang_file
from jostle_analysis.errors import InputError


def points(experiment, *overrides):
    return request_experiment(experiment, Choices(overrides=overrides)).sweeps[0].points


def pages(*overrides):
    return [point.jobs[0].instance.values["pages"] for point in points("smmu-timing", *overrides)]


@pytest.mark.parametrize(
    ("assignment", "expected"),
    [
        ("victim.pages=8", [8, 8, 8]),
        ("Victim.PAGES=8", [8, 8, 8]),
        ("victim.pages=8,9", [8, 9] * 3),
        ('victim={kind="fabric-dma", pages=8}', [8, 8, 8]),
    ],
)
def test_set_wins_over_the_cases(assignment, expected):
    assert pages(assignment) == expected


@pytest.mark.parametrize("second", ["A-b", "a_b"])
def test_stressors_with_one_name_in_two_spellings_are_refused(tmp_path, second):
    path = tmp_path / "twins.toml"
    path.write_text(
        "victim.kind = 'pointer-chase'\nstressors.a-b.kind = 'bandwidth'\n"
        f"stressors.{second}.kind = 'dma-bandwidth'\n"
    )
    with pytest.raises(InputError, match=f"stressors.a-b and stressors.{second} are one name"):
        points(str(path))


def test_set_reaches_the_scenario_that_is_spelt_as_it_says(tmp_path):
    path = tmp_path / "twins.toml"
    path.write_text(
        "victim.kind = 'pointer-chase'\nscenarios = { a = ['cpu'], A = ['cpu'] }\n"
        "stressors = { cpu.kind = 'bandwidth', dma.kind = 'dma-bandwidth' }\n"
    )
    experiment = points(str(path), "scenarios.A=['dma']")[0].experiment
    assert experiment.scenarios == {"a": ["cpu"], "A": ["dma"]}


def test_set_can_change_one_case():
    first, _, last = pages()
    assert pages("cases.macro-TLB hit.victim.pages=99") == [first, 99, last]


def test_a_whole_table_wins_over_the_sweep():
    assert {p.experiment.smmu.enabled for p in points("smmu-latency", "smmu={enabled=true}")} == {
        True
    }


def test_a_case_that_the_sweep_would_overrule_is_refused():
    with pytest.raises(InputError, match=r"'macro-TLB hit' and the sweep both set victim\.gap"):
        pages("victim.gap=1,2", "cases.macro-TLB hit.victim.gap=3")


@pytest.mark.parametrize(
    ("experiment", "master", "assignment", "averages"),
    [
        ("qos-sweep", "lpd-dma", "rate=500MB/s", {(500_000_000, None)}),
        ("qos-sweep", "lpd-dma", "Rate=500MB/s,1GB/s", {(500_000_000, None), (10**9, None)}),
        ("smmu-mitigations", "fpd-dma", "rate=500MB/s", {(500_000_000, None)}),
        ("dma-copy", "fpd-dma", "level=7", {(None, 7)}),
    ],
)
def test_a_rate_and_a_level_displace_each_other(experiment, master, assignment, averages):
    earlier = [f"qos.{master}.rate=1GB/s"] * (experiment == "dma-copy")
    found = points(experiment, *earlier, f"qos.{master}.{assignment}")
    tables = [point.experiment.qos[master] for point in found]
    assert {(each.rate, each.level) for each in tables} == averages


def test_a_rival_makes_way_in_one_case_and_in_a_gang_file():
    found = points("smmu-mitigations", "cases.half rate.qos.fpd-dma.rate=500MB/s")
    levels = {p.axes["case"]: p.experiment.qos["fpd-dma"].level for p in found if p.experiment.qos}
    assert levels == {"half rate": None, "large pages, victim + half rate": 7}
    budget = read_gang_file("one-gang", ["budget.llc=1MB/s", "budget.dram=2MB/s"]).file.budget
    assert (budget.llc, budget.dram) == (None, 2_000_000)


def test_one_case_cannot_have_both():
    with pytest.raises(InputError, match="rate and level set the same limit"):
        points("dma-copy", 'cases.both.qos.fpd-dma={rate="1GB/s", level=7}')
