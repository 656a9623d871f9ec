"""An experiment's [rules], for the non-transparent bridge. See docs/papers/iompu.md."""

from collections.abc import Mapping
from itertools import combinations
from typing import Annotated, Protocol, Self, cast

from pydantic import Field, model_validator

from jostle.base.schema import Model, Name, Size, Whole, within
from jostle.base.toml import Table
from jostle.model.board_values import IN_HEX, KIB, as_size
from jostle.model.feature import Feature
from jostle.model.jobs import Scenario
from jostle.model.plan_layout import PointPlan, pack
from jostle_analysis.errors import InputError

_MOST_RULES = 16
_SMALLEST = 128
# As in the victim pcie-transfer.
_BUFFER, _OWN_BUFFER = 64 * KIB, 2**64 - 1
_PACKET = 128
_FIRST_HOST_ID = 0x0100

_Address = Annotated[Whole, within(0, 2**64 - 1, hex), IN_HEX]


class Rule(Model):
    function: Annotated[Whole, within(0, 1)]
    """The card's PCIe function to which the rule applies."""
    window: _Address
    """The start of the window of addresses that the function may use."""
    size: Size
    """The window's size: a power of two from 128B, to which both addresses are aligned."""
    target: _Address | None = None
    """The host's address to which the window is mapped. Without it, the function's own buffer of
    64 KiB. `pcie-transfer` checks that buffer, and so refuses to send through a rule with a
    target."""
    read: bool = True
    """Whether it allows reads."""
    write: bool = True
    """Whether it allows writes. A transfer's writes end with an empty read, so they need both."""

    @model_validator(mode="after")
    def _is_aligned(self) -> Self:
        size = self.size
        if size < _SMALLEST or size & (size - 1) or size > 2**63:
            nearest = min(max(1 << (size - 1).bit_length(), _SMALLEST), 2**63)
            raise ValueError(
                f"it is misaligned, as sizes are powers of two from 128B; try {as_size(nearest)}"
            )
        for key, address in ("window", self.window), ("target", self.target or 0):
            if address % size:
                raise ValueError(
                    f"it is misaligned, as its {key} is no multiple of {as_size(size)}; "
                    f"try {address - address % size:#x}"
                )
        if self.target is None and size > _BUFFER:
            raise ValueError("it reaches beyond its function's buffer; give it 64KiB, or a target")
        if not self.read and not self.write:
            raise ValueError("it allows nothing; set read or write, or remove it")
        return self


class _Board(Protocol):
    """What the rules are checked against."""

    def control_port(self, master: str) -> range:
        """The addresses of the bridge's own registers."""


class Rules(Feature[dict[str, Rule]]):
    """[The bridge's rules](papers/iompu.md#the-system-around-it); up to 16."""

    key = "rules"
    requires = "pcie-bridge"
    schema = Annotated[dict[Name, Rule], Field(max_length=_MOST_RULES)]

    def check(self, scenario: Scenario) -> None:
        rules, victim = self.settings(scenario.experiment), scenario.victim
        _check_rules(
            rules, cast(_Board, scenario.board), victim.master if victim.needs.rules else None
        )
        if victim.needs.transfers:
            _check_transfer(rules, victim.values)

    def add_to_plan(self, scenario: Scenario, plan: PointPlan) -> None:
        if scenario.victim.needs.rules:
            rules = self.settings(scenario.experiment).values()
            plan.attachment = len(rules).to_bytes(8, "little") + b"".join(map(_pack_rule, rules))


RULES = Rules()


def _pack_rule(rule: Rule) -> bytes:
    return pack(
        "ntb_rule",
        window=rule.window,
        target=_OWN_BUFFER if rule.target is None else rule.target,
        requester=rule.function,
        translated=_FIRST_HOST_ID + rule.function,
        size_log2=rule.size.bit_length() - 1,
        read=rule.read,
        write=rule.write,
    )


def _check_rules(rules: Mapping[str, Rule], board: _Board, master: str | None) -> None:
    """Refuses the rules that the block would. `master` is the victim's, if that takes rules."""
    if master is None:
        if rules:
            raise InputError('rules: the victim takes none; use victim.kind = "pcie-transfer"')
        return
    port = board.control_port(master)
    for name, rule in rules.items():
        if rule.target is not None and _overlap(rule.target, rule.size, port.start, len(port)):
            raise InputError(
                f"rules.{name}: it covers the control port; "
                f"keep its target out of {port[0]:#x} to {port[-1]:#x}"
            )
    for (first, one), (second, other) in combinations(rules.items(), 2):
        if one.function == other.function and _overlap(
            one.window, one.size, other.window, other.size
        ):
            raise InputError(
                f"rules.{second}: it overlaps rules.{first} at "
                f"{max(one.window, other.window):#x}; move one of their windows"
            )


def _check_transfer(rules: Mapping[str, Rule], values: Table) -> None:
    """Refuses rules that lead pcie-transfer away from its buffer. What no rule covers may run."""
    if values["separation"] != "iompu":
        return
    start, size = values["address"], values["packets"] * _PACKET
    used: dict[int, str] = {}
    for name, rule in rules.items():
        if not _overlap(rule.window, rule.size, start, size):
            continue
        if rule.target is not None:
            raise InputError(
                f"rules.{name}: it would lead the transfer out of its function's buffer; "
                "remove its target, or move victim.address"
            )
        if used.setdefault(rule.function, name) != name:
            raise InputError(
                f"rules.{name}: it and rules.{used[rule.function]} would lead parts of one "
                "transfer to the same buffer; cover the transfer with one rule"
            )


def _overlap(start: int, size: int, other: int, other_size: int) -> bool:
    return max(start, other) < min(start + size, other + other_size)
