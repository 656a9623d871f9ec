"""The gain of a hunt on the virtual ZCU104, beside that of random search with the same seeds.

The gain is over the worse of the SMMU paper's two stressors. The target is to beat both those and
random search within 200 trials, and to reach 2 with every stressor. Arguments are seeds.
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

JOSTLE = Path(sys.executable).with_name("jostle")
SCOPES = {
    "every stressor": [],
    "IOMMU pressure alone": ["--only=iotlb-thrash,iotlb-storm", "--fix=iotlb-thrash.payload=16B"],
}


def gain(*options: str) -> float:
    with TemporaryDirectory() as folder:
        command = "hunt", "smmu-latency", "--set=victim.samples=512", "--trials=200", *options
        subprocess.run([JOSTLE, *command, "--out=out"], cwd=folder, check=True, capture_output=True)
        return float(json.loads(Path(folder, "out/findings.json").read_text())["gain"])


def main(*seeds: str) -> None:
    for scope, options in SCOPES.items():
        for seed in seeds or "123":
            both = (gain(*options, f"--seed={seed}", f"--sampler={s}") for s in ("tpe", "random"))
            print("{}, seed {}: hunt {:.2f}, random {:.2f}".format(scope, seed, *both), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
