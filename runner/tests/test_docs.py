"""The manual's links lead somewhere, and its reference names what a run really writes."""

import json
import re
from fnmatch import fnmatch

import pytest

from jostle.base.sources import ROOT
from jostle.base.toml import read_toml
from jostle_analysis.results import layout

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def test_the_picture_shows_the_layers_in_the_order_that_is_enforced():
    names = re.findall(
        r'class="name"[^>]*>([^<]*)', (ROOT / "docs/internals/layers.svg").read_text()
    )
    contracts = read_toml(ROOT / "pyproject.toml")["tool"]["importlinter"]["contracts"]
    for layers in (each["layers"][1:] for each in contracts if each["type"] == "layers"):
        assert f", {', '.join(layers)}," in ", ".join(names)


def test_the_index_leads_to_every_page():
    index = ROOT / "docs/index.md"
    linked = {index.parent / path for path in re.findall(r"\]\(([^)#]*)", index.read_text())}
    assert set(PAGES[2:]) - linked == {index}


def test_the_readme_and_the_top_of_the_manual_stay_short():
    assert len(PAGES[0].read_text().splitlines()) <= 90
    assert len(list(ROOT.glob("docs/*.md"))) <= 5


@pytest.mark.usefixtures("saved_figures")
@pytest.mark.smoke
def test_the_reference_names_what_a_run_writes(jostle, tmp_path):
    jostle("run", "smmu-timing", "--out=out")
    out = tmp_path / "out"
    written = {path.name + "/" * path.is_dir() for path in out.glob("[!.]*")}
    assert written == set(layout.FILES) - {"claims.csv", "gangs/"}
    assert set(json.loads((out / "manifest.json").read_text())) == set(layout.MANIFEST_KEYS)
    metrics = {row["metric"] for row in jostle.rows("out/summary.csv")}
    assert {m for m in metrics if not any(fnmatch(m, name) for name in layout.METRICS)} == set()
