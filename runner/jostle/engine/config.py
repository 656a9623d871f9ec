"""An experiment with its board: as it was read, and once it is checked and filled in."""

from dataclasses import dataclass, field
from pathlib import Path

from jostle.base.fields import KeyInfo, TakesList, key_info
from jostle.base.keys import BOARD, board_key, flatten
from jostle.base.schema import Model, UnknownKeyError, validate
from jostle.base.spelling import fold, spelt_as, suggest, value_of
from jostle.base.toml import Table, read_toml
from jostle.engine.overrides import FULL, SWEEP, ConfigFile
from jostle.model.board import BaseBoard
from jostle.model.board_file import RawBoard
from jostle.model.broker import BrokerConfig, with_vms
from jostle.model.experiment import MAX_TIMEOUT, VM, Experiment, WorkloadUse
from jostle.model.features import all_features, experiment_schema
from jostle.model.features.fabric import FABRIC
from jostle.model.features.qos import QOS
from jostle.model.flow_file import FlowFile
from jostle.model.guests import FREERTOS_R5
from jostle.model.jobs import Instance
from jostle.model.program import (
    is_program,
    keys_of_program,
    read_program,
    takes_list_in_program,
)
from jostle.model.repeats import span_of
from jostle.model.timing import Timing, split_timing
from jostle.model.workloads import Workload, find_workload
from jostle.platforms.registry import check_board, platform_of
from jostle_analysis.errors import InputError
from jostle_analysis.results.metrics import PARTNER
from jostle_analysis.results.terms import VICTIM, VICTIMS

INCLUDE = "include"
_TIMEOUT_IN_SPANS = 3  # since a victim that overruns skips releases
_FLOWS, _VIRTUAL_BOARD = "flows", "virtual_board"


@dataclass(frozen=True)
class ResolvedConfig:
    """An experiment and its board, checked and with all defaults filled in."""

    experiment: Experiment
    board: BaseBoard
    victims: list[Instance]
    stressors: dict[str, Instance]
    vms: list[Instance]
    """The one workload of all the flows' VMs, if there are flows."""
    broker: BrokerConfig | None
    table: Table
    """Every key in its one spelling, with defaults filled in, and the board's under `board`."""


@dataclass(frozen=True)
class RawConfig(ConfigFile):
    """An experiment and its board as they were read, with any changes, and not checked yet."""

    board_file: RawBoard
    workloads: dict[tuple[Path, str, str], Workload] = field(default_factory=dict, compare=False)
    """A cache of C files. Configs that derive from this one share it, so each is read once."""

    @classmethod
    def read(cls, path: Path, board: RawBoard) -> "RawConfig":
        config = cls(path, read_toml(path), board).without_tables(BOARD, INCLUDE)
        table = config.table
        for section in SWEEP, FULL, _VIRTUAL_BOARD:
            if (key := spelt_as(section, table)) and isinstance(table[key], dict):
                table[key] = flatten(table[key])
        changes = {key: table[key] for key in table if fold(key) == _FLOWS}
        if isinstance(virtual := value_of(table, _VIRTUAL_BOARD), dict):
            changes |= {f"{BOARD}.{key}": value for key, value in virtual.items()}
        return config.changed(changes)

    @property
    def schema(self) -> type[Experiment]:
        return experiment_schema()

    @property
    def board(self) -> RawBoard:
        return self.board_file.changed(self.board_changes)

    def info_on(self, key: str) -> KeyInfo:
        if takes_list_in_program(self.table, key):
            return KeyInfo((TakesList(),))
        own = board_key(key)
        return key_info(platform_of(self.board).schema, own) if own else super().info_on(key)

    def check_key(self, table: Table, key: str) -> None:
        head, name, parameter = [*key.split(".", 2), "", ""][:3]
        if fold(key) == BOARD:
            raise InputError(
                f"{self.path.name}: {key} cannot be set or swept; choose the board with --board, "
                "and set its keys as in board.cpu.clock"
            )
        is_of_flows = spelt_as(head, FlowFile.model_fields.keys() - self.schema.model_fields.keys())
        if is_of_flows and spelt_as(_FLOWS, table):
            raise UnknownKeyError(
                f"{self.path.name}: {key} is a key of the flows; write flows.{key}"
            )
        if group := spelt_as(head, ("stressors", VICTIMS)):
            known = value_of(table, group, {})
            is_new = isinstance(known, dict) and spelt_as(name, known) is None
            if is_new and parameter not in ("", "kind"):
                raise UnknownKeyError(
                    f"{self.path.name}: {head}.{name} is not a {group[:-1]}; {suggest(name, known)}"
                )
        named = value_of(table, VICTIMS)
        lacks_it = fold(head) == VICTIM and not spelt_as(VICTIM, table)
        if lacks_it and isinstance(named, dict) and named and fold(name) not in ("", "kind"):
            right = f"victims.{next(iter(named))}.{name}"
            raise UnknownKeyError(f"{self.path.name}: its victims have names; write {right}")

    def check(self) -> ResolvedConfig:
        board = check_board(self.board)
        foreign = self.schema.keys_without_meaning_on(board)
        experiment = with_vms(self._experiment_on(board, foreign))
        broker = BrokerConfig.of(experiment, self.path)
        geometry = board.geometry | (broker.geometry if broker else {})
        for feature in all_features():
            for name, value in feature.geometry(experiment).items():
                geometry[name] = geometry.get(name) or value

        workload_tables: Table = {}

        def instance(name: str, key: str, role: str, use: WorkloadUse) -> Instance:
            workload = self._workload(use, role, key)
            given, timing = use.parameters, Timing()
            if role == VICTIM:
                given, timing = split_timing(given, workload, self.path.name, key)
            parameters = workload.configure(given, board, self.path.name, key)
            workload_tables[key] = _table_of(use, workload, parameters)
            workload_tables[key] |= timing.model_dump(mode="json", exclude_none=True)
            on_r5 = use.guest == FREERTOS_R5
            under_el2 = "el2-host" in board.capabilities and not on_r5
            own = geometry | {"on_r5": on_r5, "under_el2": under_el2}
            values = parameters.model_dump(by_alias=True)
            return Instance(name, key, workload, values, own, use.guest, timing)

        victims = [
            instance(name, f"{VICTIMS}.{name}" if name != VICTIM else VICTIM, VICTIM, use)
            for name, use in experiment.all_victims.items()
        ]
        for victim in victims:
            self._check_victim(victim, experiment, broker)
        vms = [instance(VM, VM, VM, experiment.vm)] if experiment.vm else []
        stressors = {
            name: instance(name, f"stressors.{name}", "stressor", use)
            for name, use in experiment.stressors.items()
        }
        if experiment.repeats is None and "repeats" not in foreign:
            repeats = max(each.workload.declaration.repeats for each in victims)
            experiment = experiment.model_copy(update={"repeats": repeats})
        if not spelt_as("timeout", self.table):
            needed = min(_TIMEOUT_IN_SPANS * span_of(victims, experiment.repeats or 1), MAX_TIMEOUT)
            experiment = experiment.model_copy(update={"timeout": max(experiment.timeout, needed)})
        if broker and victims[0].master:
            limits = broker.with_qos(QOS.settings(experiment), victims[0].master)
            experiment = experiment.model_copy(update={QOS.key: limits})

        table = experiment.model_dump(mode="json", exclude={FULL, *foreign}, exclude_none=True)
        if not experiment.victims:
            del table[VICTIMS]
        for key, keys in workload_tables.items():
            head, _, name = key.partition(".")
            (table[head] if name else table)[name or head] = keys
        by_scenario = experiment.stressors_by_scenario()
        table["scenarios"] = {name: by_scenario[name] for name in experiment.named_scenarios}
        table[BOARD] = board.model_dump(mode="json", by_alias=True)
        return ResolvedConfig(experiment, board, victims, stressors, vms, broker, table)

    def _experiment_on(self, board: BaseBoard, foreign: set[str]) -> Experiment:
        timeout = None if spelt_as("timeout", self.table) else board.default_timeout
        defaults = {"timeout": timeout} if timeout else {}
        table = FABRIC.with_exact_clock(self.table, board, self.path.name)
        experiment = validate(self.schema, defaults | table, self.path.name)
        if meaningless := sorted(foreign & experiment.model_fields_set):
            raise UnknownKeyError(
                f"{self.path.name}: {meaningless[0]} has no meaning on the {board.name}; "
                "remove it, or name another --board"
            )
        for feature in all_features():
            for key in feature.victim_keys if feature.key in foreign else ():
                for name in feature.of_victims(experiment, key):
                    raise UnknownKeyError(
                        f"{self.path.name}: victims.{name}.{key} has no meaning on the "
                        f"{board.name}; remove it, or name another --board"
                    )
        return experiment

    def _workload(self, use: WorkloadUse, role: str, key: str) -> Workload:
        origin, folder = self.path.name, self.path.parent
        if is_program(use.kind) and role != VM:
            keys = keys_of_program(use.parameters, origin, key)
            if (named := (self.path, repr(keys), key)) not in self.workloads:
                self.workloads[named] = read_program(keys, folder, f"{origin}: {key}")
        elif (named := (self.path, use.kind, role)) not in self.workloads:
            self.workloads[named] = find_workload(use.kind, role, folder, f"{origin}: {key}.kind")
        return self.workloads[named]

    def _check_victim(
        self, victim: Instance, experiment: Experiment, broker: BrokerConfig | None
    ) -> None:
        origin = self.path.name
        needs = victim.needs
        if experiment.victims and (needs.partners or needs.flows or needs.rules):
            raise InputError(
                f"{origin}: {victim.key}: {victim.workload.name} cannot be part of a system; "
                "make it the only [victim]"
            )
        if victim.needs.partners and (name := spelt_as(PARTNER, experiment.stressors)):
            raise InputError(f"{origin}: stressors.{name} names the victim's cores; rename it")
        if victim.needs.flows != bool(broker):
            cure = 'use victim.kind = "broker"' if broker else "add them, or name a flow file"
            need = "cannot carry" if broker else "needs"
            raise InputError(f"{origin}: {victim.workload.name} {need} flows; {cure}")


def _table_of(use: WorkloadUse, workload: Workload, parameters: Model) -> Table:
    """A workload's table as the manifest has it: with every parameter, in its one spelling."""
    own = use.model_dump(mode="json", exclude=set(use.parameters), exclude_none=True)
    kind = use.kind if use.kind.endswith(".c") else workload.kind
    return own | {"kind": kind} | parameters.model_dump(mode="json", by_alias=True)
