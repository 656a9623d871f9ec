# `make site` builds the manual into build/site. A broken link, or a page that is missing here, fails it.
site_name: Jostle
site_dir: build/site
strict: true
hooks: [.ci/site_links.py]

theme:
  name: material
  font: false  # the site fetches nothing
  features: [navigation.sections, navigation.footer, content.code.copy, search.highlight]

extra_css: [site.css]

markdown_extensions:
  - tables
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true }

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - index.md
  - Start:
      - start/first-plot.md
      - start/own-program.md
      - start/board-guide.md
      - Boards:
          - start/boards/zcu104.md
          - start/boards/zcu102.md
          - start/boards/kv260.md
          - start/boards/kr260.md
          - start/boards/ultra96-v2.md
  - Guides:
      - Experiments:
          - guides/experiments.md
          - guides/figures.md
          - guides/result-folders.md
          - guides/notebooks.md
          - guides/scale.md
      - Your own code:
          - guides/programs.md
          - guides/systems.md
          - guides/streams.md
          - guides/new-stressor.md
          - guides/guests.md
          - guides/debugging.md
      - Finding and stopping interference:
          - guides/explain.md
          - guides/hunt.md
          - guides/regulators.md
          - guides/qos.md
          - guides/smmu-mitigations.md
          - guides/evidence.md
      - Hypervisors and VMs:
          - guides/hypervisors.md
          - guides/jailhouse.md
          - guides/patching.md
          - guides/broker.md
          - guides/flows.md
      - Real boards:
          - guides/flashing.md
          - guides/selftest.md
          - guides/calibration.md
          - guides/new-board.md
          - guides/dumps.md
      - Linux:
          - guides/linux.md
          - guides/gang.md
  - Papers:
      - papers/results.md
      - papers/smmu.md
      - papers/broker.md
      - papers/iompu.md
      - papers/sva.md
      - papers/rt-gang.md
      - papers/ar-hud.md
      - papers/values.md
  - Reference:
      - reference/commands.md
      - reference/experiment-keys.md
      - reference/board-keys.md
      - reference/flow-keys.md
      - reference/gang-keys.md
      - reference/result-files.md
      - reference/claims-files.md
      - reference/workloads.md
      - reference/dma-ip.md
      - glossary.md
  - Internals:
      - internals/architecture.md
      - internals/virtual-board.md
      - internals/core-timing.md
      - internals/dram.md
      - internals/new-study.md
      - internals/new-mitigation.md
      - internals/new-soc.md
      - internals/testing.md
      - internals/performance.md
  - Validation:
      - validation/index.md
      - validation/silicon.md
