"""The shipped model, with its cards, and the shipped histogram tables."""

from pathlib import Path

SHIPPED_MODEL = Path(__file__).with_name("digits-int8.onnx")
SHIPPED_WEIGHTS = Path(__file__).with_name("digits.onnx")  # the same networks in floats
SHIPPED_CHECKPOINT = Path(__file__).with_name("digits.ckpt")  # their weights, from which fine-tuning starts
SHIPPED_TABLES = Path(__file__).with_name("histograms.npz")
