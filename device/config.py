"""The station's one TOML file. Motor distances are in the board's units, which are set up as degrees."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from numbra.model.catalogue import Named
from numbra.model.sessions import CPU
from numbra.numbers import DEFAULT_NUMBERS, checked_numbers
from numbra.settings import Settings, load_settings

DEFAULT_CONFIG, DEFAULT_JOURNAL = Path("station.toml"), Path("station.db")


def _at_home(path: Path) -> Path:
    if "\0" in str(path) or not path.name:
        raise ValueError("this is not the name of a file")
    try:
        return path.expanduser()
    except RuntimeError as error:
        raise ValueError(f"{path.parts[0]} is not the home folder of any user") from error


def _recognizer(name: str) -> str:
    Named.parse(name)
    return str(_at_home(Path(name))) if name.startswith("~") else name


def _listed(value: object) -> object:
    return (value,) if isinstance(value, str) else value


def _each_axis(value: object) -> object:
    return (value,) * 3 if isinstance(value, int | float) else value


Positive = Annotated[float, Field(gt=0)]
Seconds = Annotated[float, Field(ge=0, le=3600)]
Pixels = Annotated[int, Field(ge=0)]
Side = Annotated[int, Field(ge=32)]
LampCommand = Annotated[str, Field(pattern=r"^M[0-9]{1,2}( [A-Z][0-9]+)*$")]


class BoardSettings(Settings):
    port: str
    baud: Annotated[int, Field(gt=0)] = 115200
    timeout_s: Positive = 2.0  # for a reply, beyond the time that the move itself needs


class Motors(Settings):
    steps_per_degree: Annotated[tuple[Positive, Positive, Positive], BeforeValidator(_each_axis)] = (8.889,) * 3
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
    exposure: float = 100  # in tenths of a millisecond
    focus: float | None = None  # in the driver's units; left out, the lens stays where it is
    pixel_format: Literal["MJPG", "YUYV"] | None = None  # left out, the driver chooses
    stale_frames: Annotated[int, Field(ge=1, le=30)] = 4
    region: tuple[Pixels, Pixels, Side, Side] | None = None  # without a board: x, y, width and height
    mirror: bool = False  # without a board: undo the camera's mirroring


class ReadingSettings(Settings):
    recognizer: Annotated[str, AfterValidator(_recognizer)] = "cnn"
    numbers: Annotated[str, AfterValidator(checked_numbers)] = DEFAULT_NUMBERS
    mode: Literal["safe", "fast"] = "safe"
    max_rolls: Annotated[int, Field(ge=1, le=50)] = 6
    threshold: Annotated[float, Field(ge=0, le=1, strict=True)] | None = None  # left out, the model's own
    providers: Annotated[tuple[str, ...], BeforeValidator(_listed)] = CPU

    @property
    def agreeing_looks(self) -> int:
        """How many looks a carousel needs at the least."""
        return 2 if self.mode == "safe" else 1


class GameSettings(Settings):
    dwell_s: Seconds = 3.0
    start: Literal["first", "always", "never"] | None = None  # unasked; by default "first" without a link, else "never"
    end_after_empty: Annotated[int, Field(ge=0)] = 0


class LinkSettings(Settings):
    url: str
    baud: Annotated[int, Field(gt=0)] = 9600
    resend_s: Positive = 1.0

    @property
    def takes_commands(self) -> bool:
        """Whether the server can answer with commands, as on a serial port. A webhook or a broker only listens."""
        return not self.url.lower().startswith(("http://", "https://", "mqtt://", "mqtts://"))


class Recovery(Settings):
    tries: Annotated[int, Field(ge=0)] = 4
    wait_s: Seconds = 2.0


class Config(Settings):
    format: Literal[1] = 1
    journal: Annotated[Path, AfterValidator(_at_home)] = DEFAULT_JOURNAL
    evidence_mb: Annotated[float, Field(ge=0)] = 500
    board: BoardSettings | None = None  # without one, the station has a camera alone
    motors: Motors = Motors()
    lamps: Lamps = Lamps()
    camera: CameraSettings = CameraSettings()
    reading: ReadingSettings = ReadingSettings()
    game: GameSettings = GameSettings()
    link: LinkSettings | None = None
    recovery: Recovery = Recovery()

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        given = self.model_fields_set
        if not self.board and ("camera" not in given or given & {"motors", "lamps"}):
            raise ValueError("board: a carousel needs [board]; a camera alone needs [camera], and no motors or lamps")
        if self.board and (self.camera.region or self.camera.mirror):
            raise ValueError("camera: region and mirror are for a station without a [board]")
        return self


@dataclass(frozen=True)
class Overrides:
    """Values that replace settings of a config."""

    journal: Path | None = None
    mode: str | None = None
    recognizer: str | None = None
    numbers: str | None = None
    link: str | None = None

    def apply(self, config: Config) -> Config:
        given = {key: getattr(self, key) for key in ("mode", "recognizer", "numbers") if getattr(self, key)}
        link = (config.link or LinkSettings(url="")).model_copy(update={"url": self.link}) if self.link else config.link
        reading = config.reading.model_copy(update=given)
        return config.model_copy(update={"journal": self.journal or config.journal, "reading": reading, "link": link})


def find_journal(config: Path | None, journal: Path | None) -> Path:
    """Return the journal that is named, or else that of the config, which by default is in the current folder."""
    if not journal and (config or DEFAULT_CONFIG.exists()):
        return load_config(config or DEFAULT_CONFIG).journal
    return journal or DEFAULT_JOURNAL


def find_reading(config: Path | None, journal: Path | None) -> ReadingSettings | None:
    """Return the settings of the config that `find_journal` goes by, if it has one."""
    if config or (not journal and DEFAULT_CONFIG.exists()):
        return load_config(config or DEFAULT_CONFIG).reading
    return None


def load_config(path: Path | str) -> Config:
    """Return the settings in a file. The files that it names are relative to its own folder."""
    path = Path(path)
    config = load_settings(path, Config)
    reading = config.reading
    if Path(Named.parse(reading.recognizer).name).suffix:
        reading = reading.model_copy(update={"recognizer": str(path.parent / reading.recognizer)})
    camera, device = config.camera, str(config.camera.device)
    if "://" not in device and Path(device).suffix:  # a video file
        camera = camera.model_copy(update={"device": str(path.parent / device)})
    return config.model_copy(update={"journal": path.parent / config.journal, "reading": reading, "camera": camera})
