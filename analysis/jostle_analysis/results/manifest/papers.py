"""A paper's published values, as benchmarks/*/claims.toml gives them and a manifest keeps them."""

import ast
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

from jostle_analysis.base.stored import refuse

_BUILT_IN_NAMES = {"findings", "min", "max", "at"}


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, extra="forbid", defer_build=True)


class Selector(_Strict):
    """Names one point, by its scenario and by any keys of its experiment."""

    experiment: str
    scenario: str = "solo"
    where: dict[str, Any] = {}


class Claim(_Strict):
    claim: str
    topic: str = ""
    """A few words that it shares with like claims, for the report's first screen."""
    role: Literal["calibration", "prediction", "computed"] = "prediction"
    published: float
    unit: str
    source: str = ""
    """Where it was published, if the paper's citation does not say."""
    obtained: str = ""
    """Arithmetic over the paper's points and the findings, as in `solo.latency.mean`."""
    not_run: str = ""
    """Why no experiment can give it. Such a claim has no `obtained`."""
    test: Literal["near", "equal", "at-least", "at-most"] = "near"
    tolerance_pct: float = 5
    note: str = ""
    weak: str = ""
    """Why agreement would mean little. The tally counts such predictions apart."""
    beside: dict[str, str] = {}
    """Other values for the note to give, in the claim's unit."""
    if_missed: str = ""
    """The likely cause of a miss on the virtual board."""
    gang: str = ""
    """The gang file whose findings it is about, if it is not about the experiments'."""

    @property
    def names(self) -> set[str]:
        """The points and the built-in names that `obtained` uses."""
        return _names_in(self.obtained) if self.obtained else set()


def _names_in(expression: str) -> set[str]:
    nodes = ast.walk(ast.parse(expression, mode="eval"))
    return {node.id for node in nodes if isinstance(node, ast.Name)}


class Paper(_Strict):
    title: str = ""
    """A short name for its subject."""
    citation: str
    is_collection: bool = False
    """Whether it holds measurements from many sources, which score the virtual board. A collection
    is reproduced only by its name, and its report has the score and a plot."""
    channels: list[str] = []
    """The channels of the virtual board whose known error its predictions count towards."""
    experiments: list[str]
    gangs: list[str] = []
    """Gang files that run on this machine, after the experiments."""
    points: dict[str, Selector]
    plotted: dict[str, dict[str, float]] = {}
    """Published values that a figure shows and no claim judges, by their point's name."""
    claims: list[Claim]

    @model_validator(mode="after")
    def _has_valid_expressions(self) -> Self:
        for number, claim in enumerate(self.claims):
            expressions = {f"beside.{words}": each for words, each in claim.beside.items()}
            if claim.obtained and claim.not_run:
                refuse(f"claims.{number}.not_run", "cannot stand beside obtained")
            if not claim.not_run:
                expressions = {"obtained": claim.obtained} | expressions
            for key, expression in expressions.items():
                try:
                    names = _names_in(expression)
                except (SyntaxError, ValueError, RecursionError, MemoryError):
                    refuse(f"claims.{number}.{key}", "is not an arithmetic expression")
                if unknown := sorted(names - self.points.keys() - _BUILT_IN_NAMES):
                    refuse(f"claims.{number}.{key}", f"names {unknown[0]:.80}, which is no point")
        return self
