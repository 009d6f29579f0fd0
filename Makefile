PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

DRAWING := libegl1 libgl1-mesa-dri
WINDOW := libgl1 libglx-mesa0
PROVING := glslang-tools mesa-vulkan-drivers libvulkan1 g++ chromium xvfb xdotool xclip libosmesa6
PROVING += libegl-dev libgl-dev libgles-dev libglew-dev

.PHONY: run demo test lint wheel bench

run: $(VENV)/run.ready  ## draw the landscape into fog.png
	@sh scripts/system-packages $(DRAWING)
	$(BIN)/fogshade render -o fog.png

demo: $(VENV)/run.ready  ## open the window
	@sh scripts/system-packages $(DRAWING) $(WINDOW)
	$(BIN)/fogshade demo

test: $(VENV)/dev.ready  ## run every test
	@sh scripts/system-packages $(DRAWING) $(WINDOW) $(PROVING)
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

lint: $(VENV)/dev.ready  ## style, types, and the direction of imports
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

wheel: $(VENV)/dev.ready  ## build the wheel, and try it outside the checkout
	@sh scripts/system-packages $(DRAWING)
	sh scripts/try-wheel $(BIN)/python

bench: $(VENV)/peers.ready  ## race the peers
	@sh scripts/system-packages $(DRAWING) $(WINDOW) mesa-vulkan-drivers libvulkan1 xvfb
	$(BIN)/python -m benchmarks $(ROWS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("fogshade needs Python 3.11 or newer: try make PYTHON=python3.11")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || sh scripts/system-packages python3-venv
	$(PYTHON) -m venv $(VENV)

$(VENV)/run.ready: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/%.ready: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@
