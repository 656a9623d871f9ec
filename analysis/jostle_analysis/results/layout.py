"""What a result folder holds, by name. docs/reference/result-files.md is written from this."""

FILES = {
    "manifest.json": "What was run, and with what",
    "raw/": "For each experiment, each point's UART log and captures, from which all else derives. "
    "A `.out` file has what the point's jobs logged or printed",
    "summary.csv": "A row for each point and metric, and a further column for each swept key",
    "findings.json": 'Named conclusions, such as `"micro_tlb_entries": 64`',
    "figures/": "PDF and PNG. A file is named for its experiment, or for a paper's figure",
    "rerun/": "Your sources, the firmware images, and `run.sh`, which repeats the run from them",
    "report.html": "The answer, figures, claims and provenance, in one file",
    "claims.csv": "From `reproduce`: each published value beside ours",
    "gangs/": "From `reproduce`: a result folder for each of the paper's gang files",
}

MANIFEST_KEYS = {
    "format": "The version of the folder's layout",
    "label": "`simulated`, `functional`, `measured`, `computed` or `unverified`",
    "on": "The back end",
    "hypervisor": "The guests' host",
    "seed": "The run's. Each point's derives from it",
    "experiments": "Each with its resolved keys, its board, and its points with their seeds and "
    "their jobs' cores and masters",
    "papers": "Those that are reproduced, with their claims",
    "images": "Hashes of the firmware, the hypervisor and the virtual board's sources",
    "workloads": "A checksum of each of your own workloads, with the files that it includes",
    "programs": "For each program among those, the SHA-256 of each of its files, by its path",
    "model_errors": "In a simulated run, how far the model was known to be off on each channel",
    "command_line": "The command that repeats the run in `rerun/sources/`",
    "created": "When the folder was begun",
    "tools": "Their versions",
    "overrides": "What `--set` gave",
}

SUMMARY_COLUMNS = {
    "experiment": "Its name",
    "point": "Its number, as in `raw/`",
    "scenario": "`solo`, or the stressors' scenario",
    "metric": "One of those below, or whatever else a workload reports",
    "unit": "Of the statistics",
    "count": "Samples",
    "mean": "Arithmetic",
    "stdev": "Of the samples",
    "ci95": "Half the width of the mean's 95% interval, from the repeats or the rounds; empty if "
    "there was only one",
    "min": "The least sample",
    "median": "A sample, never interpolated",
    "p99": "Likewise",
    "max": "The greatest sample",
    "label": "As in the manifest",
    "void": "Why the point has no result. It then has this one row",
    "board": "On hardware, the board that ran the point: a lab's name for it, or its port",
}

CLAIM_COLUMNS = {
    "paper": "Its name, as `reproduce` takes it",
    "claim": "What was published",
    "role": "`calibration` if a parameter was fitted to it, `prediction` if none, or `computed`",
    "published": "The paper's value",
    "obtained": "Ours",
    "unit": "Of both",
    "error_pct": "Ours less the paper's, over the paper's",
    "holds": "`yes`, `no` or `not-run`",
    "note": "The test, and the likely cause of a miss",
}

METRICS = {
    "latency": "Of DMA, from the address handshake to the last beat or the response, converted at "
    "the *measured* clock. Of a CPU victim, the time of one operation",
    "latency_cycles": "The same, in the cycles that timed it",
    "latency_outside_refresh": "The samples that no DRAM refresh can have delayed. Refreshes are "
    "found by their rhythm in the samples, so it is absent from a run too short to show one",
    "slowdown": "The mean latency over the solo control's",
    "slowdown_*": "The ends of its 95% interval, `low` and `high`",
    "deadline": "The longest response that is no miss",
    "*_response": "The `worst` and the `best` response of a victim with a deadline",
    "slack": "The deadline less the worst response",
    "jitter": "The worst response less the best",
    "deadline_misses": "The jobs that were late, and the releases that were skipped",
    "skipped_releases": "The releases that came while a job was still running",
    "*.ended_early": "The share of a system's point for which this victim had stopped",
    "throughput": "All payloads over the time with a timed transaction in flight. With one at a "
    "time, that is the payload over the mean latency",
    "sustained_throughput": "All payloads over the elapsed time, with gaps and the other half of "
    "a copy",
    "cpu_time": "The part of a sample in which the core worked",
    "cpu_use": "Its share of the sample",
    "clock": "The fabric clock, measured against the system timer",
    "smmu_*": "The SMMU's counts for the victim's stream",
    "*postponed_releases": "A program's releases that were moved back to leave time for its reset",
    "*postponed_pct": "The share of the time by which they were moved",
    "*possible_misses": "On Linux, a program's calls that would have missed if the time that it "
    "was off its CPU had not moved their release back",
    "*checked_calls": "A program's untimed calls that were checked for overruns to their end",
    "*.rate": "A stressor's progress in a second, while the victim measured",
    "*.bandwidth": "The same in bytes",
    "*.read_bandwidth": "The part of it that was read, if the stressor reads and writes at once",
    "*.write_bandwidth": "The part that was written",
    "*.trickle": "A stressor's rate as a share of that in its warm-up, if that is under 1%",
    "*.long_pause": "A stressor's longest pause, if that recurs and is over a quarter of a repeat",
    "board.foreign_traffic": "What DRAM moved while Jostle was idle, if anything",
    "*llc_bandwidth": "By a core's counters: L1 refills, as cache lines in a second",
    "*dram_bandwidth": "Likewise, all reads and writes beyond the L2",
    "*l1_refills": "Of each core whose job uses no DMA",
    "*l2_refills": "Likewise",
    "*l2_write_backs": "Likewise",
    "*bus_accesses": "Likewise, in beats of 16 B",
    "*pages_by_colour": "Likewise",
}
"""`*` stands for any text, such as a stressor's name."""
