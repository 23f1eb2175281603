import numpy as np
import pytest

from numbra import LabelError, Progress, Reader, UsageError
from numbra.datasets import training_set
from numbra.frontend.image import save_picture
from numbra.train import fit_tables
from numbra.train.real import gather_real


def labelled(folder, pictures):
    for name, (picture, _) in pictures.items():
        save_picture(folder / name, picture)
    (folder / "labels.csv").write_text("file,number\n" + "".join(f"{name},{n}\n" for name, (_, n) in pictures.items()))
    return folder


def test_all_looks_with_one_label_stay_on_one_side_of_the_split(shoot, tmp_path):
    pictures = {f"{n}-{look}.png": (shoot(n, seed=look)[0], n) for n in (22, 33, 44, 55, 77) for look in range(2)}
    real = gather_real(labelled(tmp_path, pictures), Progress())
    training, validation = (set(side["crops_labels"].tolist()) for side in (real.training, real.validation))
    assert (len(training), len(validation), training & validation) == (4, 1, set())
    assert (len(real.pictures), len(real.held_out), real.training.keys() >= {"views", "fans"}) == (10, 2, True)


def test_training_stops_with_the_cause_where_few_pictures_give_prints(shoot, tmp_path):
    pictures = {"good.png": (shoot(47)[0], 47), "empty.png": (np.full((220, 220), 90, np.uint8), 12)}
    pictures |= {f"mislabelled{seed}.png": (shoot(58, seed=seed)[0], 23) for seed in range(3)}
    with pytest.raises(LabelError, match=r"only 1 of 5 .* 3 did not, as no print on the ball fits its label; 1 did"):
        gather_real(labelled(tmp_path, pictures), Progress())


def test_tables_are_fitted_in_silence_and_read_a_ball(ball_file, tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(training_set, "TABLE_CROPS", 1500)
    tables = fit_tables(str(tmp_path / "own.npz"))
    reader = Reader(tmp_path / "own.npz")
    assert np.array_equal(reader.recognizer.tables.labels, tables.labels)
    assert (reader.read_ball(ball_file).number, capfd.readouterr()) == (47, ("", ""))
    with pytest.raises(UsageError, match=r"end in \.npz"):
        fit_tables(tmp_path / "own.txt")
