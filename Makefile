PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

# Some images set this, and then every process compiles what it imports all over again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: encoder run test deployment-test lint soak fuzz bench bench-understanding pins

run: encoder
	@$(BIN)/turnline dev --demo --open

# By default xdist runs the files with the fewest tests last, and those are the slow ones.
test: encoder
	$(BIN)/pytest -n auto --dist loadfile --no-loadscope-reorder

# Deploys to an AWS emulator, and installs Turnline outside the checkout. It needs PyPI, npm, git and openssl.
deployment-test: encoder .venv-ministack/.ready
	$(BIN)/pytest -n 2 --dist loadgroup -m deployment tests/deployment

# About seventeen minutes; ONLY="understanding scenarios" selects benchmarks. Accuracy needs the labelled data that
# docs/internals/understanding.md describes.
SHARED ?= ../shared
bench bench-understanding: export TURNLINE_REPLIES ?= $(SHARED)/data
bench bench-understanding: export TURNLINE_SCENARIOS ?= $(SHARED)/scenarios
bench bench-understanding: export TURNLINE_BENCH_LIMIT ?= $(LIMIT)
bench: encoder .venv-peers/.ready
	@$(BIN)/python tests/benchmarks/report.py $(if $(ONLY),--only $(ONLY))

bench-understanding: encoder
	@$(BIN)/python tests/benchmarks/report.py --table understanding $(if $(ONLY),--only $(ONLY))

# The fault simulation; see docs/internals/simulation.md.
soak: encoder
	@PYTHONPATH=tests $(BIN)/python -m soak $(if $(SEED),--seed $(SEED)) $(if $(TURNS),--turns $(TURNS)) $(if $(JOBS),--jobs $(JOBS))

# See docs/internals/simulation.md. atheris is installed only here, because it has wheels for few platforms.
fuzz: encoder
	@$(BIN)/uv pip install -q -p .venv -r requirements/fuzz.txt
	@PYTHONPATH=tests $(BIN)/python -m fuzz $(if $(TARGET),--target $(TARGET)) $(if $(LIMIT),--seconds $(LIMIT)) $(if $(INPUT),--input $(INPUT))

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Downloads the sentence encoder unless it is cached. The cache is outside .venv, so this checks it on every run.
encoder: $(READY)
	@$(BIN)/python -m turnline_infra.encoder_files

# Rewrites the pinned versions after a change to pyproject.toml.
pins:
	$(BIN)/uv pip compile -q pyproject.toml --group dev --universal --python-version 3.11 --no-header --no-annotate -o requirements/dev.txt
	$(BIN)/uv pip compile -q --group peers -c requirements/dev.txt --universal --python-version 3.11 --no-header --no-annotate -o requirements/peers.txt

# uv does the installing because it is many times faster than pip. Progress goes to stderr, to keep stdout for results.
# NOT_PRECOMPILED matches large trees of which little or nothing is used. Their modules are compiled on import.
NOT_PRECOMPILED := /(aws_cdk/.*|tests|twilio/rest|phonenumbers/(geo|carrier)data|sympy|networkx|pip|mypyc?)/
$(READY): pyproject.toml requirements/dev.txt
	@echo "Setting up .venv (once)..." >&2
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install -q -c requirements/dev.txt uv >&2
	@$(BIN)/uv pip install -q -p .venv -r requirements/dev.txt -e .
	@$(BIN)/python -W ignore -m compileall -q -j 0 -x '$(NOT_PRECOMPILED)' .venv/lib layers/core functions infra sdk >&2
	@touch $@

# The emulator pins another botocore, so it has an environment of its own.
.venv-ministack/.ready: requirements/ministack.txt | $(READY)
	@$(PYTHON) -m venv --clear --without-pip .venv-ministack
	@$(BIN)/uv pip install -q --compile-bytecode -p .venv-ministack -r requirements/ministack.txt
	@touch $@

# The frameworks that `make bench` compares Turnline with, on the same Python.
.venv-peers/.ready: requirements/peers.txt | $(READY)
	@echo "Setting up .venv-peers (once)..." >&2
	@$(BIN)/python -m venv --clear --without-pip .venv-peers
	@$(BIN)/uv pip install -q --compile-bytecode -p .venv-peers -r requirements/peers.txt
	@touch $@
