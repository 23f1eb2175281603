PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint model

demo: .venv/base
	$(BIN)/numbra demo

test: .venv/dev
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The recipe of the shipped model and histogram tables.
model: .venv/dev
	$(BIN)/numbra fonts
	$(BIN)/numbra train --out runs/model
	$(BIN)/numbra export runs/model/best.ckpt --out model/weights/digits.onnx
	$(BIN)/numbra train --out runs/model/tuned --finetune --steps 4000 --seed 1
	$(BIN)/numbra export runs/model/tuned/last.ckpt --out model/weights/digits.onnx --balls 6000
	$(BIN)/numbra export runs/model/tuned/last.ckpt --out model/weights/digits-int8.onnx --balls 6000 --int8
	$(BIN)/numbra tables --out model/weights/histograms.npz

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	touch $@

.venv/dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e '.[dev]'
	touch $@ .venv/base
