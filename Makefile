PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint model export-floats export-int8

demo: .venv/base
	$(BIN)/numbra demo

test: .venv/dev
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The recipe of the shipped model and histogram tables. The two networks train side by side, a core each.
model: export OMP_NUM_THREADS = 1
model: .venv/dev
	$(BIN)/numbra fonts
	$(MAKE) -j 2 runs/model/prints.ckpt runs/model/best.ckpt
	$(MAKE) -j 2 export-floats export-int8
	$(BIN)/numbra tables --out model/weights/histograms.npz

runs/model/prints.ckpt:
	$(BIN)/numbra train-prints --out runs/model

runs/model/best.ckpt:
	$(BIN)/numbra train --out runs/model

export-floats:
	$(BIN)/numbra export runs/model/best.ckpt --out model/weights/digits.onnx

export-int8:
	$(BIN)/numbra export runs/model/best.ckpt --out model/weights/digits-int8.onnx --balls 7000 --int8

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	touch $@

.venv/dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e '.[dev]'
	touch $@ .venv/base
