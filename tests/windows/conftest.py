"""These tests run on Linux, and start numbra in the Windows Python that `install.sh` builds under Wine."""

import signal
import subprocess
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

PYTHON = Path(__file__).parents[2] / ".venv" / "windows" / "python"
PATIENCE_S = 90  # Wine is slow to start


class Program:
    """A running Windows Python. `out` and `err` hold what it has printed so far."""

    def __init__(self, arguments, folder):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.process = subprocess.Popen([PYTHON, *map(str, arguments)], cwd=folder, encoding="cp1252", **pipes)
        self._lines = {self.process.stdout: [], self.process.stderr: []}
        self._readers = [threading.Thread(target=self._read, args=(pipe,), daemon=True) for pipe in self._lines]
        for reader in self._readers:
            reader.start()

    def _read(self, pipe):
        for line in pipe:
            self._lines[pipe].append(line)

    @property
    def out(self):
        return "".join(self._lines[self.process.stdout])

    @property
    def err(self):
        return "".join(self._lines[self.process.stderr])

    def until(self, condition):
        """Wait for a condition while the program runs, and return its value."""
        deadline = time.monotonic() + PATIENCE_S
        while not (value := condition()):
            assert self.process.poll() is None, self.err
            assert time.monotonic() < deadline, self.err
            time.sleep(0.05)
        return value

    def finish(self, status=0):
        ended = self.process.wait(PATIENCE_S)
        for reader in self._readers:
            reader.join(PATIENCE_S)
        assert ended == status, self.out + self.err
        assert "Traceback" not in self.err, self.err
        return self

    def press_ctrl_c(self):
        self.process.send_signal(signal.SIGINT)  # Wine makes the console's event of it
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture(scope="session", autouse=True)
def wine():
    """Keep Wine's own programs running. They inherit the pipes of whatever starts them, which then never end."""
    keeper = Program(["-c", "print('ready', flush=True); input()"], PYTHON.parent)
    keeper.until(lambda: keeper.out)
    yield
    keeper.kill()


@pytest.fixture
def folder(tmp_path):
    """The current folder of each program. No one code page has all the letters of its name."""
    (tmp_path / "Bingo für 大厅").mkdir()
    return tmp_path / "Bingo für 大厅"


@pytest.fixture
def python(folder):
    with ExitStack() as stack:

        def start(*arguments):
            program = Program(arguments, folder)
            stack.callback(program.kill)
            return program

        yield start


@pytest.fixture
def start(python):
    """Return a function that starts a command of numbra's."""
    return lambda *arguments: python("-m", "numbra", *arguments)
