"""The claims of Bechtel and Yun that the virtual board can try."""


def test_they_hold_and_keep_their_values(reproduce):
    assert {claim["holds"] for claim in reproduce("rt-gang")} == {"yes"}
