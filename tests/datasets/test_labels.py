import pytest

from numbra import LabelError
from numbra.datasets.labels import load_folder

GRID = "0053" + "0" * 76 + "9"


def load(folder, text, encoding="utf-8"):
    (folder / "labels.csv").write_bytes(text.encode(encoding))
    return load_folder(folder).cases


@pytest.mark.parametrize(
    "text",
    [
        "file,number,group\nä.png,7,x\nb.png,,x\n",
        "\ufeffFile;NUMBER;Group\r\nä.png;7;x\r\n;;\r\n\r\nb.png;;x\r\n",
        "Hall 3, March\n\ngroup\tnote\t file \tnumber\nx\ta, b\tä.png\t07\nx\t\tb.png\t\n",
        'sep=,\r"file", "number", "group",,\r"ä.png", "7.0", "x",,\rb.png, ,x',
    ],
)
def test_a_table_as_spreadsheets_save_it_gives_the_same_cases(tmp_path, text):
    cases = [(case.paths, case.label, case.group) for case in load(tmp_path, text)]
    assert cases == [((tmp_path / "ä.png",), "7", "x"), ((tmp_path / "b.png",), "", "x")]


@pytest.mark.parametrize("written", [GRID, GRID.replace("0", "."), f"'{GRID}", f'"=""{GRID}"""', " ".join(GRID)])
def test_a_grid_may_have_dots_spaces_or_a_text_guard(tmp_path, written):
    assert load(tmp_path, f"file,grid\na.jpg,{written}\n")[0].label == GRID


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,grid\n\na.jpg,5.3E+80\n", r"line 3: a spreadsheet turned the grid into the number 5\.3E\+80"),
        ("file;grid\na.jpg;5,3E+80\n", "line 2: a spreadsheet turned"),
        (f"file,grid\na.jpg,{GRID[2:]}\n", "line 2: the grid has 79 cells, not 81; if a spreadsheet dropped"),
        ("file,number\na.png,seven\nb.png,100\n", "line 2: the number 'seven'.*line 3: the number '100'"),
        ("file,number\na.png,7\na.png,8\n", "line 3: a.png is already on line 2"),
        ("file,number\na.png\n", "line 2: it has 1 fields"),
        ("file,number\n,7\n", "line 2: the `file` field is empty"),
        ("file,digits\na.png,7\n", "line 1: the header needs"),
        ("a.png,7\n", "no header row"),
        ("file,number\n", "no rows"),
    ],
)
def test_a_bad_row_is_named_with_its_line_and_cause(tmp_path, text, message):
    with pytest.raises(LabelError, match=message):
        load(tmp_path, text)


def test_another_encoding_is_named(tmp_path):
    with pytest.raises(LabelError, match="CSV UTF-8"):
        load(tmp_path, "file,number\nä.png,7\n", "cp1252")


def test_wichts_dat_files_label_the_pictures_beside_them(tmp_path):
    (tmp_path / "image1.jpg").touch()
    rows = "\r\n".join(" ".join(GRID[at : at + 9]) + " " for at in range(0, 81, 9))
    (tmp_path / "image1.dat").write_text(f"a phone\r\n640x480:24 JPG\r\n{rows}\r\n\r\n")
    assert [(case.name, case.label) for case in load_folder(tmp_path).cases] == [("image1.jpg", GRID)]
    (tmp_path / "image1.dat").write_text(rows[:60])
    with pytest.raises(LabelError, match=r"image1\.dat"):
        load_folder(tmp_path)
