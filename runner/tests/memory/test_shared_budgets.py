import pytest
from optuna.trial import FixedTrial

from jostle.engine.request import Choices, request_experiment
from jostle.model.feature import Interference
from jostle.model.features.memguard import MEMGUARD
from jostle_analysis.errors import InputError

SYSTEM = """
victims.own = { kind = "control-loop", budget = 400 }
stressors.s = { kind = "bandwidth", cores = 3 }
memguard = { budget = 300, event = "l2-refill" }
"""


def budgets(tmp_path, *overrides):
    (tmp_path / "system.toml").write_text(SYSTEM)
    request = request_experiment(str(tmp_path / "system.toml"), Choices(overrides=overrides))
    found = MEMGUARD.by_core(request.sweeps[0].points[-1])
    return [(each.budget, each.sharing) for each in found.values()]


def test_only_the_stressors_under_the_common_budget_share(tmp_path):
    victim = 400, "fixed"
    assert budgets(tmp_path, "memguard.sharing=reclaim") == [victim, *[(300, "reclaim")] * 3]
    assert budgets(tmp_path, "memguard.sharing=group") == [victim, *[(100, "group")] * 3]
    apart = budgets(tmp_path, "memguard.sharing=group", "memguard.cores.3.budget=70")
    assert apart == [victim, (150, "group"), (150, "group"), (70, "fixed")]


@pytest.mark.parametrize(
    ("budget", "cause"),
    [(149, "149 events in 30us for 3 cores .* nearest valid budget is 150"), (0, "has no effect")],
)
def test_a_group_without_enough_budget_is_refused(tmp_path, budget, cause):
    with pytest.raises(InputError, match=cause):
        budgets(tmp_path, "memguard.sharing=group", f"memguard.budget={budget}")


@pytest.mark.parametrize("kind", ["fixed", "reclaim", "group"])
def test_a_tuning_offers_each_kind_with_the_same_total(kind):
    solo = request_experiment("colouring", Choices()).sweeps[0].points[0]
    (knob,) = MEMGUARD.knobs(Interference(solo, has_cpu_stressors=True, masters=[]))
    trial = {"memguard.event": "dram", "memguard.budget": 100, "memguard.sharing": kind}
    overrides = [f"{key}={value}" for key, value in knob.keys(FixedTrial(trial)).items()]
    tuned = request_experiment("colouring", Choices(overrides=overrides)).sweeps[0].points[1]
    found = [(each.budget // each.unit, each.sharing) for each in MEMGUARD.by_core(tuned).values()]
    assert found == [(100, kind)] * 3


def test_sharing_uses_what_is_left_and_leaves_the_worst_case_as_it_was(points):
    found = points("memguard-sharing", set={"victim.samples": 200})
    by_name = {(point.scenario, point.axes["case"]): point.metrics for point in found}

    def drawn(metrics):
        return sum(each.mean for name, each in metrics.items() if name.endswith(".dram_bandwidth"))

    for total in 900, 2700:
        fixed, worst = (by_name[name, f"fixed-{total}"] for name in ("uneven", "all-hungry"))
        for kind in "reclaim", "group":
            shared, greedy = (by_name[name, f"{kind}-{total}"] for name in ("uneven", "all-hungry"))
            assert shared["hungry.bandwidth"].mean > 1.5 * fixed["hungry.bandwidth"].mean
            assert shared["hungry.budget_borrowed"].mean > 50
            assert max(drawn(shared), drawn(greedy)) < 1.03 * total
            assert max(shared["latency"].mean, greedy["latency"].mean) < 1.1 * worst["latency"].mean
