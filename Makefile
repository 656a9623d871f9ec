# make          installs what is missing, and leaves the command at .venv/bin/jostle
# make figures  reproduces every paper into $(OUT)
# make check    runs the quick linters and tests, in about two minutes
# make test     runs the linters and every test
# make bench    measures Jostle's own speed, as in docs/internals/performance.md
# make docs     writes the manual's generated pages and tables
# make site     builds the manual as a searchable site in build/site, and checks its links
# make examples runs the manual's examples, and writes their numbers and pictures into it
# make claims   writes benchmarks/*/simulated.csv, after a change that is meant to move its values

PYTHON ?= python3
OUT ?= results/papers
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses=auto --dist=worksteal

# A cargo from rustup serves as well as Debian's, and FREERTOS_DIR needs none.
CARGO := $(if $(FREERTOS_DIR)$(shell command -v cargo),,cargo)
PACKAGES := $(CARGO) cmake g++ g++-aarch64-linux-gnu gcc-aarch64-linux-gnu gcc-arm-none-eabi \
	gcc-riscv64-unknown-elf libc6-dev-arm64-cross libstdc++-arm-none-eabi-picolibc libsystemc-dev \
	ninja-build nlohmann-json3-dev picolibc-aarch64-linux-gnu picolibc-arm-none-eabi pkg-config \
	python3-venv verilator
TEST_PACKAGES := cadical ccache clang-format clang-tidy device-tree-compiler gdb-multiarch git iverilog \
	libcmocka-dev libgtest-dev qemu-system-arm qemu-user tcl u-boot-qemu u-boot-tools xilinx-bootgen yosys z3

.PHONY: all figures check test quick-lint lint bench docs site examples claims packages test-packages
.NOTPARALLEL:

all: packages .venv/installed
	@$(BIN)/jostle doctor

figures: packages .venv/installed
	$(BIN)/jostle reproduce --out "$(OUT)"

check: quick-lint
	$(PYTEST) --quick -rfE

test: lint
	$(PYTEST)

quick-lint: packages test-packages .venv/installed-for-tests
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/python .ci/write_reference.py --check
	$(BIN)/python .ci/lint_c.py --format

lint: quick-lint site
	$(BIN)/python .ci/lint_c.py

bench: packages .venv/installed-for-tests
	@.ci/install-packages qemu-system-arm stress-ng
	$(BIN)/python runner/bench/beside_release.py
	$(BIN)/python runner/bench/virtual_board.py
	$(BIN)/python runner/bench/stressors.py
	$(BIN)/python runner/bench/blame.py
	POLARS_MAX_THREADS=1 $(BIN)/python analysis/bench/dump_reader.py
	$(BIN)/python analysis/bench/flow_verdicts.py
	$(BIN)/python runner/bench/commands.py

docs: .venv/installed
	$(BIN)/python .ci/write_reference.py

site: .venv/installed-for-tests
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build

examples: packages test-packages .venv/installed-for-tests
	$(BIN)/python .ci/manual.py

claims: packages .venv/installed
	$(BIN)/python .ci/write_claims.py
	$(BIN)/python .ci/write_reference.py

packages:
	@.ci/install-packages $(PACKAGES)

test-packages:
	@.ci/install-packages $(TEST_PACKAGES)

.venv/installed: pyproject.toml
	@echo "Installing Jostle and its Python packages in .venv"
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[ate,search]'
	$(BIN)/python -m compileall -q runner/jostle analysis/jostle_analysis
	@touch $@

.venv/installed-for-tests: .venv/installed
	@echo "Installing the Python packages for the tests in .venv"
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@
