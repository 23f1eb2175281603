"""The package as a user installs it: outside the checkout, with no torch."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = ("frontend", "model", "datasets", "train", "export", "device")


def run(*command, cwd=None):
    return subprocess.run([*map(str, command)], cwd=cwd, capture_output=True, text=True, check=True).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A repository of the working tree as it stands."""
    copy = tmp_path_factory.mktemp("repository")
    for name in ("src", *FOLDERS):
        shutil.copytree(ROOT / name, copy / name, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    run("git", "init", cwd=copy)
    run("git", "add", ".", cwd=copy)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Copy", cwd=copy)
    return copy


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", folder, f"git+{repository.as_uri()}")
    return next(folder.glob("*.whl"))


def test_wheel_from_a_git_url_holds_every_file_under_one_name(wheel):
    names = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    sources = [(ROOT / "src", ROOT / "src" / "numbra"), *((ROOT, ROOT / folder) for folder in FOLDERS)]
    expected = {
        "numbra/" + path.relative_to(base).as_posix().removeprefix("numbra/")
        for base, folder in sources
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert names == expected


def test_installed_wheel_reads_a_picture_without_torch(wheel, ball_file, tmp_path):
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    programs = tmp_path / "venv" / "bin"
    run(sys.executable, "-m", "pip", "--python", programs / "python", "install", "--no-compile", wheel)
    assert json.loads(run(programs / "numbra", "ball", ball_file, "--json", cwd=tmp_path))["number"] == 47
    assert "rendered as 68: 68" in run(programs / "numbra", "demo", cwd=tmp_path)
    with pytest.raises(subprocess.CalledProcessError) as failure:
        run(programs / "numbra", "train", "--out", "run", cwd=tmp_path)
    assert (failure.value.returncode, "pip install '.[train]'" in failure.value.stderr) == (2, True)
