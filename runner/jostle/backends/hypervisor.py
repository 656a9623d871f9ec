"""What the runner needs of a hypervisor. Each says what it can do, so nothing tests its name."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import ClassVar, Self

from jostle.backends import Backend
from jostle.build.firmware import Firmware
from jostle.model.board import BaseBoard
from jostle.model.point import Point


class Hypervisor(ABC):
    """A kind of hypervisor. An instance is the user's build of it."""

    name: ClassVar[str]
    """Its name, as `--hypervisor` takes it. Its patch is in the folder of this name."""
    title: ClassVar[str]
    last_core_owner: ClassVar[str | None] = None
    """What takes the board's last core from the experiment, if anything does."""
    guest_launcher: ClassVar[str | None] = None
    """What the runner asks to start the guests, if they do not start at boot."""
    emulated_boards: ClassVar[Mapping[str, Callable[[BaseBoard], BaseBoard]]] = {}
    """Further values of `jostle patch --board`, each with what it makes of the default board."""

    image: Path

    @classmethod
    @abstractmethod
    def open(cls, image: Path) -> Self:
        """Reads the user's build. Refuses a file that lacks Jostle's patch."""

    @classmethod
    @abstractmethod
    def checkout_files(cls, board: BaseBoard) -> dict[str, str]:
        """What `jostle patch` generates in a checkout, by path."""

    @classmethod
    @abstractmethod
    def check_point(cls, point: Point) -> None:
        """Refuses a point that it cannot host."""

    @abstractmethod
    def check(self, board: BaseBoard) -> None:
        """Refuses an image that was made for another board or layout."""

    @abstractmethod
    def load(self, firmware: Firmware, board: BaseBoard) -> Firmware:
        """The same guest, with this host in place of native mode. It checks the board too."""

    @abstractmethod
    def backend(self, native: Backend) -> Backend:
        """The back end that runs points under this host, on the target that `native` reaches."""

    def far_segments(self, board: BaseBoard) -> list[int]:
        """The addresses of segments that lie too far from the others to share a flat file."""
        return []
