"""What hunts with different seeds find on the virtual ZCU104, at the default budget.

The target is that the least is within 80% of the most. Arguments are seeds. With `--random`, the
random sampler runs beside each hunt, which takes far longer.
"""

import json
import math
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

JOSTLE = Path(sys.executable).with_name("jostle")
IN_DRAM = """
victim = { kind = "pointer-chase", size = "4MiB", stride = "1KiB", warmup = 0, samples = 24 }
stressors.writer = { kind = "bandwidth", operation = "write" }
"""
VICTIMS = {"smmu-latency": ["smmu-latency", "--set=victim.samples=512"], "a core": ["in-dram.toml"]}


def hunt(*options: str) -> tuple[float, float]:
    """The nanoseconds that the winner adds on fresh runs, and its gain. Both are infinite if the
    victim does not finish."""
    with TemporaryDirectory() as folder:
        Path(folder, "in-dram.toml").write_text(IN_DRAM)
        command = JOSTLE, "hunt", *options, "--out=out"
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        found = json.loads(Path(folder, "out/findings.json").read_text())
    return (math.inf, math.inf) if found["victim_timed_out"] else (found["added_ns"], found["gain"])


def main(*arguments: str) -> None:
    seeds = [each for each in arguments if each != "--random"] or list("123")
    for victim, options in VICTIMS.items():
        for sampler in ["tpe", *["random"] * ("--random" in arguments)]:
            found = [hunt(*options, f"--seed={seed}", f"--sampler={sampler}") for seed in seeds]
            each = "; ".join(f"{added:.0f} ns, gain {gain:.2f}" for added, gain in found)
            (least, _), (most, _) = min(found), max(found)
            agreement = 1 if least == most else least / most
            print(f"{victim}, {sampler}: {each}; least over most {agreement:.0%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
