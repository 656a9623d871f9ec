"""The schema of a workload's `/* jostle` comment: its role, its parameters and its needs."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from jostle.base import schema
from jostle.base.schema import Model, one_of
from jostle.base.spelling import choose, fold
from jostle.model.board import BaseBoard

MAX_PARAMETERS = 16
PLACEMENT_KEYS = ("kind", "core", "cores", "guest")
_TYPES: dict[str, Any] = {
    "count": schema.Whole,
    "size": schema.Size,
    "time": schema.Duration,
}
_MASTER_GROUPS = {"any": ("zdma", "fabric"), "copier": ("zdma", "cluster")}
_MOST_TEXT = 4096
_LARGEST = {"count": 2**32 - 1, "size": 2**32 - 1, "time": 2**63}

RepeatCount = Annotated[schema.Whole, schema.within(1, 100)]
Identifier = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,31}$")]
Choice = Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9_-]{0,31}$")]


def _check_text(text: object) -> str:
    if not isinstance(text, str) or "\0" in text or len(text.encode(errors="replace")) > _MOST_TEXT:
        raise ValueError(f"it should be text of up to {_MOST_TEXT} bytes; put it in quotes")
    return text


class Parameter(Model):
    type: Annotated[str, one_of(*_TYPES, "flag", "choice", "master", "text")]
    default: bool | int | str | None = None
    default_on: dict[str, bool | int | str] = Field(default_factory=dict)
    """Another default for the boards of each platform."""
    from_board: str | None = None
    """A default that is computed from the board's geometry and the other parameters."""
    help: str
    of: list[Choice] | str = ""
    """A choice's values, or the kind of master."""
    min: int | str | None = None
    max: int | str | None = None
    step: int | str | None = None
    search: tuple[int | str, int | str] | None = None
    """The least and the most that a hunt tries."""
    split: bool = False
    """Whether it is a victim's count of samples, which is divided among a point's repeats."""

    def choices(self, board: BaseBoard) -> list[str]:
        if self.type == "master":
            kinds = _MASTER_GROUPS.get(str(self.of), (self.of,))
            return [name for name, kind in board.master_kinds.items() if kind in kinds]
        return list(self.of)

    def annotation(self, board: BaseBoard) -> Any:
        if self.type == "flag":
            return bool
        if self.type == "text":
            return Annotated[str, BeforeValidator(_check_text)]
        if self.type not in _TYPES:
            choices = self.choices(board)
            return Annotated[str, BeforeValidator(lambda name: choose(name, choices))]
        least, most, step = self.bounds()
        return Annotated[_TYPES[self.type], schema.within(least, most, self.show, step)]

    def bounds(self) -> tuple[int, int, int]:
        step = self.number(self.step, 1)
        return (
            self.number(self.min, 0),
            self.number(self.max, _LARGEST[self.type] // step * step),
            step,
        )

    def nearest(self, value: int) -> int:
        least, most, step = self.bounds()
        return min(max(value // step * step, least), most)

    def show(self, value: int) -> str:
        if self.type == "count":
            return str(value)
        return schema.printer_of("size" if self.type == "size" else "time")(value)

    def encode(self, value: int | str, board: BaseBoard) -> int:
        """The 64 bits that the C code sees."""
        if isinstance(value, str):
            return list(board.master_kinds if self.type == "master" else self.of).index(value)
        return int(value)

    def number(self, value: int | str | None, otherwise: int) -> int:
        if value is None:
            return otherwise
        if self.type == "count":
            return schema.whole_number(value)
        return schema.parser_of("size" if self.type == "size" else "time")(value)

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if (self.default is None) == (self.from_board is None):
            raise ValueError("it needs either a default or from_board")
        if self.from_board and self.type not in ("count", "size"):
            raise ValueError("only a count or a size can come from_board; give it a default")
        if self.split and (self.type != "count" or self.step is not None):
            raise ValueError("only a count without a step can be split; remove split")
        if self.type in _TYPES:
            least, most, _ = self.bounds()
            low, high = (self.number(end, 0) for end in self.search or (None, None))
            if self.search and not least <= low <= high <= most:
                raise ValueError("search should rise, and lie within min and max")
        elif self.type == "choice" and not (isinstance(self.of, list) and self.of):
            raise ValueError('a choice needs its values, as in of = ["read", "write"]')
        elif self.type == "master":
            choose(self.of, ["zdma", "fabric", "pcie", *_MASTER_GROUPS])
        return self


class MasterNeed(Model):
    name: Identifier
    """The parameter that names the master."""
    channels: Identifier | None = None
    """The parameter that says how many of its channels; without it, one."""
    first: Identifier | None = None
    """The parameter that names the first of them; without it, channel 0."""
    coherent: Identifier | None = None
    """The flag that asks for it to snoop the caches."""
    when: Identifier | None = None
    """The flag without which it uses no master."""


class Refusal(Model):
    """A value that makes no sense beside the other parameters."""

    when: str
    say: str
    """The error's text: the cause, then the cure."""
    nearest: str | None = None
    """The nearest valid value, which the error then gives as the cure."""


class Needs(Model):
    """What a workload needs. The strings are arithmetic over the parameters and `cores`."""

    family: str | None = None
    """The platform that it is written for, if it runs on no other."""
    master: MasterNeed | None = None
    free_channels_of: list[str] = Field(default_factory=list)
    """Masters, or parameters that name one. It may also claim those of their channels that no
    workload declares under `master`. The host refuses it any other channel."""
    memory: str = "0"
    most_cores: str | None = None
    at_least: dict[Identifier, str] = Field(default_factory=dict)
    refuse: dict[Identifier, Refusal] = Field(default_factory=dict)
    smmu: bool = False
    offloaded: bool | str = False
    """Whether hardware does its work, so that it needs no core of its own."""
    state_per_master: bool = False
    """Whether it keeps its state for each master, so that one core can host several of it."""
    dram_map: bool = False
    flows: bool = False
    """Whether it is a broker, for the experiment's [flows]."""
    rules: bool = False
    """Whether it takes the experiment's [rules] for the bridge."""
    transfers: bool = False
    """Whether it is pcie-transfer, or a copy with its parameters, whose aim the rules must suit."""
    partners: Annotated[schema.Whole, schema.within(0, 3)] = 0
    """Further cores that a victim runs on, in the solo control too."""
    a53: str | None = None
    """What it needs that the R5 lacks, in words."""


class Declaration(Model):
    roles: Annotated[
        list[Annotated[str, one_of("stressor", "victim", "vm")]],
        BeforeValidator(lambda role: role if isinstance(role, list) else [role]),
        Field(alias="role", min_length=1),
    ]
    summary: str
    repeats: RepeatCount = 4
    """How often a victim's points run, if the experiment does not say."""
    parameters: dict[Identifier, Parameter] = Field(default_factory=dict, max_length=MAX_PARAMETERS)
    needs: Needs = Needs()

    @property
    def role(self) -> str:
        return " or ".join(self.roles)

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        if taken := set(PLACEMENT_KEYS) & set(self.parameters):
            raise ValueError(f"{taken.pop()} is a key of every workload; rename the parameter")
        has_text = any(each.type == "text" for each in self.parameters.values())
        if has_text and fold(self.needs.family or "") != "linux":
            raise ValueError('only a process can be given text; add family = "linux" to [needs]')
        if self.needs.partners and (self.role != "victim" or not self.needs.a53):
            raise ValueError('only a victim on the A53s has partners; add a53 = "partners"')
        master = self.needs.master
        named = *self.needs.at_least, *self.needs.refuse
        for name in *named, *(master.model_dump().values() if master else []):
            if name is not None:
                choose(name, self.parameters)
        return self
