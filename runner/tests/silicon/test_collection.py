"""`jostle reproduce silicon`: public measurements of real chips, and the score against them."""

import json
import re

import pytest

from jostle.base.sources import ROOT
from jostle.engine.papers import built_in_papers, request_papers
from jostle.engine.request import Choices


def test_at_least_35_predictions_run_and_the_manual_has_their_score(reproduce, jostle, tmp_path):
    predictions = [row for row in reproduce("silicon") if row["role"] == "prediction"]
    held = [row for row in predictions if row["holds"] == "yes"]
    assert len(predictions) >= 35
    recorded = [row["holds"] for row in jostle.rows(ROOT / "benchmarks/silicon/simulated.csv")]
    roles = [claim.role for claim in built_in_papers()["silicon"].claims if not claim.not_run]
    count = list(zip(roles, recorded, strict=True)).count(("prediction", "yes"))
    said = f"Of the {len(predictions)} predictions that ran, {count} ("
    assert said in (ROOT / "docs/validation/silicon.md").read_text()
    assert held == [row for row in predictions if abs(float(row["error_pct"])) <= 15]

    score = json.loads((tmp_path / "out/findings.json").read_text())["silicon"]
    assert (score["predictions_run"], score["predictions_held"]) == (len(predictions), len(held))
    assert (tmp_path / "out/figures/silicon.png").stat().st_size > 10_000
    rows = jostle.rows("out/claims.csv")
    assert all("Source: " in row["note"] for row in rows)
    assert all("Not run: it needs" in row["note"] for row in rows if row["holds"] == "not-run")


def test_it_runs_only_when_it_is_named():
    papers = request_papers([], Choices()).papers
    assert set(papers) == {"broker", "iompu", "rt-gang", "smmu", "sva"}


@pytest.mark.parametrize("board", ["zcu104", "zcu102"])
def test_no_key_of_a_board_is_fitted_to_a_prediction(board):
    text = (ROOT / "boards" / board / "board.toml").read_text()
    words = set(re.findall(r"[\w+-]+", text))
    claims = built_in_papers()["silicon"].claims
    assert not words & {c.claim.partition(":")[0] for c in claims if c.role == "prediction"}
