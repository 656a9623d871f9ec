"""What every board file has, whatever its platform."""

from typing import Any, ClassVar, Self

from pydantic import Field, model_validator

from jostle.base.schema import Format, Model, Name
from jostle.base.spelling import fold, value_of
from jostle.base.toml import Table
from jostle_analysis.errors import InputError
from jostle_analysis.readers.records import Identity
from jostle_analysis.results.terms import UNVERIFIED


class BaseBoard(Model):
    """The base of every platform's board schema, with the properties that each must supply."""

    kind: ClassVar[str]
    """The kind of board in messages, as in "a Linux board"."""
    capabilities: ClassVar[frozenset[str]]
    """What its hardware and firmware offer. An experiment's optional keys each need one."""
    default_timeout: ClassVar[str | None] = None
    """The timeout of an experiment that gives none, if the usual one does not suit."""
    has_master_tables: ClassVar[bool] = False
    """Whether a user can add DMA masters to the file."""

    format: Format = 1
    """The version of the file's format."""
    family: str
    """The platform, which decides what keys the rest of the file has."""
    name: Name
    """The board's name in results and in the firmware's boot record."""
    title: str
    """The board's name for people."""
    fitted: list[str] = Field(default_factory=list)
    """The keys whose values were fitted. A key leaves the list when its value is changed by a file
    that extends this one, by an experiment or by `--set`."""

    @property
    def cores(self) -> int:
        """How many cores can run workloads."""
        raise NotImplementedError

    @property
    def geometry(self) -> dict[str, int]:
        """The sizes with which a workload's declaration may compute."""
        raise NotImplementedError

    @property
    def master_kinds(self) -> dict[str, str]:
        """The kind of each DMA master, by name, in the order in which the firmware numbers them."""
        return {}

    def channels_of(self, master: str) -> int:
        return 1

    def stream_of(self, master: str, channel: int) -> int:
        """The stream ID of a master's channel, if the board has the capability `accounting`."""
        raise NotImplementedError

    def channels_of_rank(self, master: str, rank: int) -> list[int]:
        """The channels that one core of a workload gets, if the kind of master decides that."""
        return []

    def can_snoop(self, master: str) -> bool:
        return False

    @property
    def plan_address(self) -> int:
        """Where a plan is loaded, if the board runs firmware."""
        raise NotImplementedError

    @property
    def console_baud(self) -> int:
        """The rate of the serial line, if the board has one."""
        raise NotImplementedError

    def label_of(self, identity: Identity) -> str:
        """The label for the numbers of a board that says this of itself on its serial line."""
        return UNVERIFIED

    def for_simulator(self) -> Table:
        return self.model_dump(by_alias=True)

    @classmethod
    def of(cls, board: "BaseBoard") -> Self:
        """The same board, for code that serves one platform. Refuses a board of another."""
        if not isinstance(board, cls):
            raise InputError(cls._refusal(board.family))
        return board

    @classmethod
    def _refusal(cls, family: str) -> str:
        return f"this needs {cls.kind}, not one of the family {family[:40]}; name one with --board"

    @model_validator(mode="before")
    @classmethod
    def _is_of_this_family(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        own = cls.model_fields["family"].default
        if fold(given := str(value_of(table, "family", own))) != own:
            raise ValueError(cls._refusal(given))
        return {key: value for key, value in table.items() if fold(key) != "family"}
