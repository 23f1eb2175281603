"""The monitor's buttons for a change of model. They need the token."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Literal

import fastapi
from fastapi.responses import JSONResponse, Response

from numbra.device.game.caller import Caller
from numbra.device.journal.journal import Journal, open_journal
from numbra.device.models.changing import DoubtfulModelError, change_model, keep_candidate, way_back
from numbra.device.models.kept import HASH_DIGITS, KeptModels
from numbra.errors import RefusedError

Content = Annotated[bytes, fastapi.Body(media_type="application/octet-stream")]


def _keep_shadow(station: Caller, journal: Journal) -> str:
    if not (shadow := station.shadow):
        raise RefusedError("the station has no shadow")
    kept = keep_candidate(journal, shadow.name)
    if kept != shadow.name and shadow.sha256[:HASH_DIGITS] not in kept:
        raise RefusedError(f"{shadow.name} has changed since it became the shadow; choose it as a file instead")
    return kept


def add_models(app: fastapi.FastAPI, station: Caller, earlier_journals: Callable[[], Sequence[Path]]) -> None:
    @app.post("/model")
    def change(
        to: Literal["file", "shadow", "earlier"], name: str = "", force: bool = False, content: Content = b""
    ) -> Response:
        """A file is the body of the request."""
        with open_journal(station.journal.db.path) as journal:
            if to == "file":
                kept = KeptModels(journal.db.path).add_sent(name, content)
            elif to == "shadow":
                kept = _keep_shadow(station, journal)
            else:
                kept = way_back(journal)
            try:
                return JSONResponse({"detail": change_model(journal, kept, force, earlier_journals())})
            except DoubtfulModelError as error:
                return JSONResponse({"detail": str(error), "can_force": True}, 409)
