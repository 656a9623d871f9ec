import json

import pytest

SMALL = """
victim = { kind = "fabric-dma", samples = 128 }
stressors.thrash = { kind = "iotlb-thrash", cores = 3 }
"""


@pytest.fixture
def small(tmp_path):
    (tmp_path / "small.toml").write_text(SMALL)
    return "small.toml"


@pytest.fixture
def findings(tmp_path):
    return lambda folder="out": json.loads((tmp_path / folder / "findings.json").read_text())
