PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-lowest test-windows lint model

demo: .venv/base
	$(BIN)/numbra demo

test: .venv/dev
	$(BIN)/pytest -n 2 --dist loadfile

# Torch is left out, as its lowest version is a download of several gigabytes.
test-lowest: .venv/dev
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --quiet --python .venv/lowest --resolution lowest-direct -e '.[report]'
	$(BIN)/uv pip install --quiet --python .venv/lowest fonttools playwright pytest pytest-xdist
	.venv/lowest/bin/pytest -n 2 --dist loadfile tests/ball tests/tracking tests/sudoku tests/frontend tests/service tests/evaluation

test-windows: .venv/dev
	PYTHON=$(BIN)/python tests/windows/install.sh .venv/windows
	$(BIN)/pytest tests/windows

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The recipe of the shipped model and histogram tables. Run it again after any interruption, and it goes on.
model: .venv/dev
	$(BIN)/numbra fonts
	$(BIN)/numbra train --all --resume --out runs/model
	$(BIN)/numbra export runs/model/best.ckpt --out model/weights/digits.onnx
	$(BIN)/numbra export runs/model/best.ckpt --out model/weights/digits-int8.onnx --balls 12000 --int8
	cp runs/model/best.ckpt model/weights/digits.ckpt
	$(BIN)/numbra tables --out model/weights/histograms.npz

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	touch $@

.venv/dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e '.[dev]'
	touch $@ .venv/base
