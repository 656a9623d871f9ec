"""What a workload can run on. docs/guides/guests.md describes each."""

from jostle.base.spelling import fold
from jostle.model.plan_layout import constant

BARE_METAL, FREERTOS, FREERTOS_R5 = GUESTS = ("bare-metal", "freertos", "freertos-r5")


def guest_number(guest: str) -> int:
    """The guest's value in `enum plan_guest`."""
    return constant(f"PLAN_{fold(guest).upper()}")
