"""The plan's layout. The firmware's headers are its only description, and Python reads them too."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from cffi import FFI

from jostle.base.sources import ROOT
from jostle.base.toml import Table
from jostle_analysis.errors import JostleError

_HEADERS = (
    "guests/runtime/plan.h",
    "bsp/common/abi.h",
    "bsp/common/vsock/flows.h",
    "guests/broker/flows.h",
    "guests/drivers/ntb.h",
)
# cffi has no preprocessor, so it gets only the types and the plain numbers.
_DECLARATION = re.compile(
    r"^#define \w+ +(?:0x[0-9A-Fa-f]+|\d+)\b|^(?:struct|enum) \w+ \{(?:[^\n]*\};|.*?^\};)",
    re.MULTILINE | re.DOTALL,
)
_CALL = re.compile(r"^#define (JOSTLE_\w+) +(0x[0-9A-Fa-f]+|\d+)\b", re.MULTILINE)


BEFORE_SET_UP, BEFORE_RUN, AFTER_RUN = "PLAN_BEFORE_SET_UP", "PLAN_BEFORE_RUN", "PLAN_AFTER_RUN"
BEFORE_REPORT = "PLAN_BEFORE_REPORT"


class HostCall(NamedTuple):
    stage: str
    name: str
    arguments: tuple[int, ...]


@dataclass
class PointPlan:
    """One point's part of a plan, while the features fill it in."""

    flags: int = 0
    """The flags of `enum jostle_setting`."""
    cores: defaultdict[int, Table] = field(default_factory=lambda: defaultdict(dict))
    """Fields of each core's `struct plan_core`."""
    calls: list[HostCall] = field(default_factory=list)
    attachment: bytes = b""
    """What the victim takes beyond its parameters."""

    def call(self, stage: str, name: str, *arguments: int) -> None:
        """Has the control partition make this hypercall. If it fails, the point is void."""
        self.calls.append(HostCall(stage, name, arguments))

    def grant(self, partition: int, right: str, value: int) -> None:
        """Gives a partition one of `enum jostle_right`."""
        self.call(BEFORE_SET_UP, "JOSTLE_GRANT", partition, constant(right), value)


def feature_sources() -> list[Path]:
    """The C files of the features that have a part in the host."""
    return sorted(ROOT.glob("hypervisor-patches/common/features/*.c"))


@cache
def _declarations() -> FFI:
    text = "".join((ROOT / name).read_text(encoding="utf-8") for name in _HEADERS)
    own = [call for path in feature_sources() for call in _CALL.findall(path.read_text("utf-8"))]
    if len({int(number, 0) for _, number in own}) < len(own):
        raise JostleError(f"two of {', '.join(dict(own))} have the same number; change one")
    text += "".join(f"#define {name} {number}\n" for name, number in own)
    declarations = FFI()
    declarations.cdef("\n".join(_DECLARATION.findall(text)))
    return declarations


@cache
def constant(name: str) -> int:
    """The value of a `#define` or an enumerator."""
    return int(getattr(_declarations().dlopen(None), name))


def pack(struct: str, **fields: Any) -> bytes:
    """The bytes of `struct STRUCT`. Fields that are not given are zero."""
    declarations = _declarations()
    return bytes(declarations.buffer(declarations.new(f"struct {struct} *", fields)))


def offset_of(struct: str, name: str) -> int:
    return int(_declarations().offsetof(f"struct {struct}", name))
