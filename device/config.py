"""The station's one TOML file. Motor distances are in the board's units, which are set up as degrees."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from numbra.numbers import DEFAULT_NUMBERS, checked_numbers
from numbra.settings import Settings, load_settings

DEFAULT_CONFIG, DEFAULT_JOURNAL = Path("station.toml"), Path("station.db")

Positive = Annotated[float, Field(gt=0)]
Seconds = Annotated[float, Field(ge=0, le=3600)]
LampCommand = Annotated[str, Field(pattern=r"^M[0-9]{1,2}( [A-Z][0-9]+)*$")]


class Board(Settings):
    port: str
    baud: Annotated[int, Field(gt=0)] = 115200
    timeout_s: Positive = 2.0  # for a reply, beyond the time that the move itself needs


class Motors(Settings):
    turn_feed: Positive = 5400  # degrees a minute, as grbl counts
    seek_feed: Positive = 1800
    roll: Positive = 120
    roll_feed: Positive = 12000
    gate_travel: Positive = 90
    gate_feed: Positive = 6000


class Lamps(Settings):
    a_on: LampCommand = "M8"
    a_off: LampCommand = "M9"
    b_on: LampCommand = "M4 S1000"
    b_off: LampCommand = "M3"  # M5 would leave the direction pin high


class CameraSettings(Settings):
    device: Annotated[int, Field(ge=0)] | str = 0
    width: Annotated[int, Field(ge=80, le=4000)] = 640
    height: Annotated[int, Field(ge=80, le=4000)] = 480
    exposure: float = 100  # in the driver's units; V4L2 counts tenths of a millisecond
    stale_frames: Annotated[int, Field(ge=1, le=30)] = 4


class ReadingSettings(Settings):
    recognizer: str = "cnn"
    numbers: Annotated[str, AfterValidator(checked_numbers)] = DEFAULT_NUMBERS
    mode: Literal["safe", "fast"] = "safe"
    max_rolls: Annotated[int, Field(ge=1, le=50)] = 6


class GameSettings(Settings):
    dwell_s: Seconds = 3.0
    start: Literal["first", "always", "never"] | None = None  # unasked; by default "first" without a link, else "never"
    end_after_empty: Annotated[int, Field(ge=0)] = 0


class LinkSettings(Settings):
    url: str
    baud: Annotated[int, Field(gt=0)] = 9600
    resend_s: Positive = 1.0


class Recovery(Settings):
    tries: Annotated[int, Field(ge=0)] = 4
    wait_s: Seconds = 2.0


class Config(Settings):
    format: Literal[1] = 1
    journal: Path = DEFAULT_JOURNAL
    evidence_mb: Annotated[float, Field(ge=0)] = 500
    board: Board
    motors: Motors = Motors()
    lamps: Lamps = Lamps()
    camera: CameraSettings = CameraSettings()
    reading: ReadingSettings = ReadingSettings()
    game: GameSettings = GameSettings()
    link: LinkSettings | None = None
    recovery: Recovery = Recovery()


def load_config(path: Path) -> Config:
    """Return the settings in a file. The files that it names are relative to its own folder."""
    config = load_settings(path, Config)
    reading = config.reading
    if Path(reading.recognizer).suffix:
        reading = reading.model_copy(update={"recognizer": str(path.parent / reading.recognizer)})
    return config.model_copy(update={"journal": path.parent / config.journal.expanduser(), "reading": reading})
