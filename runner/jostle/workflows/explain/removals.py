"""A scenario with one stressor or victim taken out, and all others where they were."""

from dataclasses import replace

from jostle.base.spelling import fold, spelt_as
from jostle.base.toml import Table
from jostle.engine.config import RawConfig
from jostle.model.point import Point
from jostle.workflows.search.base_experiment import BaseExperiment
from jostle_analysis.results.terms import VICTIM, VICTIMS


def only_scenario(base: BaseExperiment, point: Point, without: str = "") -> RawConfig:
    """The experiment with the point's scenario alone. Its cores are named, or the others would take
    those of the one that is left out."""
    config, experiment = base.config, point.experiment
    stressors = [n for n in experiment.stressors_by_scenario()[point.scenario] if n != without]
    keys: Table = {"scenarios": {point.scenario: stressors}} if stressors else {}
    for name in stressors if without else ():
        own = [job for job in point.jobs if job.instance.name == name]
        if not any(job.is_hosted or job.instance.is_on_r5 for job in own):
            keys[f"stressors.{name}.cores"] = [job.core for job in own]
    for job in point.jobs if without in experiment.all_victims else ():
        is_placed = job.is_victim and not (job.instance.is_offloaded or job.instance.is_on_r5)
        if is_placed and job.label != without:
            keys[f"{job.instance.key}.core"] = job.core
    config = _keeping(config.without_tables("scenarios"), "stressors", stressors)
    if without in experiment.all_victims:
        config = _keeping(config, VICTIMS, [name for name in experiment.victims if name != without])
        config = config.without_tables(VICTIM) if without == VICTIM else config
    return config.changed(keys)


def _keeping(config: RawConfig, table: str, names: list[str]) -> RawConfig:
    """The config with only these entries of the table."""
    if (key := spelt_as(table, config.table)) is None:
        return config
    wanted = set(map(fold, names))
    kept = {name: keys for name, keys in config.table[key].items() if fold(name) in wanted}
    return replace(config, table=config.table | {key: kept})
