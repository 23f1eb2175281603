"""What a simulated hall keeps in a file, so that it outlives a kill of the station."""

from pathlib import Path

from pydantic import BaseModel

from numbra.files import replace_file


class HallState(BaseModel):
    """`count` balls have been drawn, the last of them in `game`, and the journal had `earlier` draws before the first.

    `balls` has the count and the pose of each ball in view, by its place. The last one drawn is among them if it
    `is_placed`.
    """

    settings: list[object]
    earlier: int
    game: int
    count: int = 0
    drops: int = 0
    balls: dict[str, tuple[int, list[list[float]]]] = {}
    is_placed: bool = False
    aim: tuple[float, float] = (0, 0)


def load_state(path: Path) -> HallState | None:
    return HallState.model_validate_json(path.read_bytes()) if path.exists() else None


def save_state(path: Path, state: HallState) -> None:
    with replace_file(path) as draft:
        draft.write_text(state.model_dump_json(), "utf-8")
