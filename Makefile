PYTHON ?= python3
VENV ?= .venv
# For the benchmark: levels=FOLDER, to name Boxoban's own files.
BOXOBAN ?= pool=2000
BIN = $(VENV)/bin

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
	$(BIN)/python benchmarks/steps_per_second.py --peers \
		--json benchmarks/results/steps.json --plot docs/images/steps.png
	$(BIN)/python benchmarks/steps_per_second.py "*2D-*" --peers --batches 64 256 \
		--json benchmarks/results/steps-kinematic2d.json
	$(BIN)/python benchmarks/steps_per_second.py BabyAI-GoToLocal-v0 BabyAI-BossLevel-v0 \
		"Sokoban-v0 $(BOXOBAN)" Sokoban-v0 Labyrinth-v0 --peers --batches 256 1024 4096 \
		--json benchmarks/results/steps-grids.json
	$(BIN)/python benchmarks/steps_per_second.py BaseMotion3D-v0 KinematicShelf3D-o5-v0 \
		Transport3D-o2-v0 --peers --batches 512 --json benchmarks/results/steps-kinematic3d.json
	$(BIN)/python benchmarks/steps_per_second.py Obstruction3D-o4-v0 Packing3D-p3-v0 --peers \
		--batches 64 --rounds 1 --json benchmarks/results/steps-kinematic3d-swept.json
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
