"""The probe finds by timing the bank bits that the virtual board was given."""

import json

import pytest


@pytest.mark.parametrize(
    ("settings", "found"),
    [
        ({"board.cache.l2_bank_bits": "[4, 6]"}, [4, 6]),
        ({"board.cache.l2_bank_bits": "[7, 11]"}, [7, 11]),
        ({"board.cache.l2_bank_time": "1ps", "victim.offset": "0B,64B"}, None),
        ({"victim.offset": "64B,128B"}, None),
    ],
)
def test_the_probe(jostle, tmp_path, settings, found):
    jostle("run", "bank-bits", "--out", "out", set=settings | {"victim.samples": 32})
    assert json.loads((tmp_path / "out/findings.json").read_text())["l2_bank_bits"] == found
