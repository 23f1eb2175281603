"""The record of what each game is played for."""

import json

from numbra.device.hall.stages import Plan, Stage
from numbra.device.journal.database import Database


class Stages:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, game: int, plan: Plan) -> None:
        for stage in plan.numbered_stages():
            row = game, stage.stage, stage.balls, stage.name, stage.prize, json.dumps(stage.ways)
            self._db.run("INSERT INTO stages VALUES (?, ?, ?, ?, ?, ?)", *row)

    def of(self, game: int) -> list[Stage]:
        select = "SELECT stage, balls, name, prize, ways FROM stages WHERE game = ? ORDER BY stage"
        return [
            Stage(stage, balls, name, prize, tuple(map(tuple, json.loads(ways))))
            for stage, balls, name, prize, ways in self._db.run(select, game)
        ]

    def reached(self, game: int) -> int | None:
        """Return the stage that a game is played for, or was when it ended."""
        stage: int | None = self._db.value("SELECT stage FROM games WHERE game = ?", game)
        return stage
