import numpy as np
import pytest

from numbra import Reader, UsageError
from numbra.datasets import training_set
from numbra.datasets.labels import Case
from numbra.evaluation.harvest import Harvest
from numbra.train import fit_tables
from numbra.train.split import split_real


def test_all_looks_with_one_label_stay_on_one_side_of_the_split():
    crop = np.zeros((46, 30), np.uint8)
    split = split_real({Case(f"{n}-{look}", (), str(n)): Harvest([crop], [n]) for n in range(10) for look in range(3)})
    training, validation = split.training[1].tolist(), split.validation[1].tolist()
    assert (len(training), len(validation), set(training) & set(validation)) == (24, 6, set())


def test_tables_are_fitted_in_silence_and_read_a_ball(ball_file, tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(training_set, "TABLE_CROPS", 1500)
    tables = fit_tables(str(tmp_path / "own.npz"))
    reader = Reader(tmp_path / "own.npz")
    assert np.array_equal(reader.recognizer.tables.labels, tables.labels)
    assert (reader.read_ball(ball_file).number, capfd.readouterr()) == (47, ("", ""))
    with pytest.raises(UsageError, match=r"end in \.npz"):
        fit_tables(tmp_path / "own.txt")
