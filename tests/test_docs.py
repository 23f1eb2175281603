"""The Python examples of the README and the manual run as they stand, in a folder where `make demo` has run."""

import re
from pathlib import Path

import pytest

from numbra.datasets.demo import write_demo

ROOT = Path(__file__).parents[1]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if EXAMPLE.search(page.read_text("utf-8"))
]


def test_the_examples_are_found():
    assert {"README.md", "api.md", "comparing.md", "training.md"} <= {page.name for page in PAGES}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of_a_page_run_in_order_and_print_what_they_say(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_demo(Path("demo"))
    names = {}
    for example in EXAMPLE.findall(page.read_text("utf-8")):
        exec(compile(example, page.name, "exec"), names)
        assert set(re.findall(r"# prints (.*)", example)) <= set(capsys.readouterr().out.splitlines())
