# gymnax has no release for 3.15.
PYTHON ?= $(or $(shell command -v python3.14),python3)
VENV ?= .venv
# For the benchmark: levels=FOLDER, to name Boxoban's own files.
BOXOBAN ?= pool=2000
BIN = $(VENV)/bin
RESULTS = benchmarks/results
STEPS = $(BIN)/python benchmarks/steps_per_second.py

.PHONY: demo test lint notebook bench results

demo: $(VENV)/.ready
	$(BIN)/jaxsim demo

test: $(VENV)/.ready-dev
	$(BIN)/pytest -n 2 --dist loadgroup

lint: $(VENV)/.ready-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

notebook: $(VENV)/.ready-dev
	PATH="$(abspath $(BIN)):$$PATH" jupyter execute notebooks/*.ipynb

bench: $(VENV)/.ready-peers .venv-kinder/.installed .venv-envpool/.installed
	$(STEPS) --batches 1024 4096 16384 --peers --json $(RESULTS)/steps-1-mazes.json
	$(STEPS) BabyAI-GoToLocal-v0 BabyAI-BossLevel-v0 "Sokoban-v0 $(BOXOBAN)" Sokoban-v0 \
		Labyrinth-v0 --batches 1024 4096 --peers --json $(RESULTS)/steps-2-grids.json
	$(STEPS) Motion2D-p3-v0 Obstruction2D-o4-v0 ClutteredRetrieval2D-o25-v0 \
		ClutteredStorage2D-b15-v0 StickButton2D-b5-v0 PushPullHook2D-v0 \
		--batches 256 --peers --json $(RESULTS)/steps-3-kinematic2d.json
	$(STEPS) BaseMotion3D-v0 KinematicShelf3D-o5-v0 Transport3D-o2-v0 \
		--batches 512 --peers --json $(RESULTS)/steps-4-kinematic3d.json
	$(STEPS) Obstruction3D-o4-v0 Packing3D-p3-v0 \
		--batches 64 --rounds 1 --peers --json $(RESULTS)/steps-4-swept.json
	$(BIN)/python benchmarks/emberwake.py speed

results: $(VENV)/.ready
	$(BIN)/python benchmarks/page.py

# kindergarden needs a Python and a NumPy that are too old for JAX, and EnvPool takes nearly a gigabyte.
PEER_kinder = kindergarden==0.2.5
PEER_envpool = envpool
PYTHON_kinder ?= python3.12
PYTHON_envpool ?= $(PYTHON)
.venv-%/.installed:
	$(PYTHON_$*) -m venv .venv-$*
	.venv-$*/bin/pip install --quiet $(PEER_$*)
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.ready: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.ready-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
