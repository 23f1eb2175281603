"""`station replay` and `station model`, as they are printed."""

from dataclasses import asdict
from pathlib import Path

import typer

from numbra.cli.console import REFUSED, note, print_json, printable, progress
from numbra.cli.text import table_text
from numbra.device.config import ReadingSettings
from numbra.device.journal.journal import open_journal
from numbra.device.journal.past import Call, count_called, past_balls
from numbra.device.models.changing import DoubtfulModelError, change_model, choice_of, keep_candidate, way_back
from numbra.device.models.kept import describe, reader_for
from numbra.device.models.replay import Replayed, Scores, replay
from numbra.errors import UsageError

OLD_CALLS = {Call.RIGHT: "read it", Call.HELD: "held it", Call.WRONG: "called it wrong"}
COLUMNS = ["labels", "balls", "right", "held", "wrong", "saved", "old model: held", "wrong"]


def print_replay(path: Path, typed: str, configured: ReadingSettings | None, game: int | None, as_json: bool) -> None:
    """With no config, the settings are those of the last station on the journal, or else the defaults."""
    scores = Scores()
    with open_journal(path) as journal:
        choice = journal.models.choice()
        settings = configured or (choice.reading if choice else ReadingSettings())
        candidate, called = reader_for(typed, settings), count_called(journal, game)
        note(f"Replaying with {describe(candidate)}.{' These draws were simulated.' if journal.db.simulated else ''}")
        for replayed in replay(progress(past_balls(journal, game), "Reading", called), candidate, settings):
            scores.add(replayed)
            if replayed.call is Call.WRONG or replayed.call is not replayed.ball.old_call:
                _print_ball(replayed, as_json)
    balls = scores.overall.calls.total()
    if not balls:
        where = path if game is None else f"game {game} of {path}"
        raise UsageError(f"{where} has no called ball whose pictures are kept, so there is nothing to replay")
    unpictured = max(called - balls, 0)
    if as_json:
        parts = {name: getattr(scores, name).to_dict() for name in ("person", "old_model", "unlearned")}
        print_json({"model": candidate.name, **scores.overall.to_dict(), **parts, "without_pictures": unpictured})
    else:
        _print_scores(scores, unpictured)


def _print_ball(replayed: Replayed, as_json: bool) -> None:
    ball = replayed.ball
    outcome = "saved" if replayed.is_saved else replayed.call.value
    if as_json:
        label = {"number": ball.number, "label": "person" if ball.by_person else "old_model"}
        calls = {"outcome": outcome, "read": replayed.number, "old": ball.old_call}
        pictures = [file.name for files in ball.looks for file in files]
        print_json({"game": ball.game, "sequence": ball.sequence, **label, **calls, "pictures": pictures})
        return
    said = f"wrong, as {replayed.number}" if replayed.call is Call.WRONG else outcome
    if ball.by_person:
        whose = f"A person's label is {ball.number}, and the old model {OLD_CALLS[ball.old_call]}."
    else:
        whose = f"The old model's label is {ball.number}."
    print(f"Game {ball.game}, draw {ball.sequence}: {said}. {whose}")


def _print_scores(scores: Scores, unpictured: int) -> None:
    parts = {"from a person": scores.person, "from the old model": scores.old_model, "all": scores.overall}
    learned = scores.overall.calls.total() - scores.unlearned.calls.total()
    if learned:
        parts["all that it was not trained on"] = scores.unlearned
    print(table_text(COLUMNS, [[name, *map(str, score.to_dict().values())] for name, score in parts.items()]))
    if learned:
        print(f"The model was trained on pictures of {learned} of these balls, so those favour it.")
    if scores.old_model.calls.total():
        print("A label from the old model favours that model, as a wrong call that nobody corrected counts as right.")
    if unpictured:
        print(f"Calls that were left out, as their pictures are not kept: {unpictured}.")


def change(path: Path, typed: str | None, back: bool, force: bool, as_json: bool) -> None:
    if typed is not None and back:
        raise UsageError("give a MODEL or --back, not both")
    if force and typed is None and not back:
        raise UsageError("--force needs a MODEL or --back")
    with open_journal(path) as journal:
        if typed is not None or back:
            kept = way_back(journal) if typed is None else keep_candidate(journal, typed)
            try:
                words = change_model(journal, kept, force)
            except DoubtfulModelError as error:
                note(f"{error} To change to it all the same, add --force.")
                raise typer.Exit(REFUSED) from error
            note(words) if as_json else print(printable(words))
        choice = choice_of(journal)
    if as_json:
        print_json({name: value for name, value in asdict(choice).items() if name != "reading"})
    elif typed is None and not back:
        names = {"In use": choice.in_use, "After this game": choice.next, "Before": choice.earlier}
        print("\n".join(printable(f"{title}: {name}") for title, name in names.items() if name))
