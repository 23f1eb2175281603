"""The model that the station reads with. A change outlasts a restart, until the config names another model."""

from dataclasses import replace

from numbra.device.config import ReadingSettings
from numbra.device.journal.journal import Journal
from numbra.device.journal.models import ModelChoice
from numbra.device.journal.records import Pocket
from numbra.device.models.kept import KeptModels, describe, reader_for
from numbra.errors import ModelError, RefusedError
from numbra.reader import Reader


def first_reader(journal: Journal, settings: ReadingSettings) -> Reader:
    """Return the reader with which a station starts, and journal the choice."""
    kept, before = KeptModels(journal.db.path), journal.models.choice()
    reader = reader_for(settings.recognizer, settings)
    configured = kept.add(settings.recognizer)
    choice = ModelChoice(settings, configured, configured)
    if before and before.configured == configured:
        choice = replace(before, reading=settings)
    elif before:
        journal.note("model", f"{describe(reader)}, as configured, takes over from {before.in_use}")
    if choice.in_use != configured:
        try:
            reader = kept.reader(choice.in_use, settings)
        except ModelError as error:
            journal.notify(f"The station reads with {configured} again, as its chosen model is lost. {error}.")
            choice = ModelChoice(settings, configured, configured)
    journal.models.record(choice)
    return reader


def want_model(journal: Journal, kept: str | None) -> None:
    choice = journal.models.choice()
    if not choice or not kept:
        raise RefusedError("a change of model must name the model")
    journal.models.record(replace(choice, next=None if kept == choice.in_use else kept))


def next_reader(journal: Journal) -> Reader | None:
    """Return the reader that is to take over now, if there is one, and journal the change."""
    choice = None if journal.game() else journal.models.choice()
    if not choice or not choice.next:
        return None
    with journal.db.transaction():
        try:
            reader = KeptModels(journal.db.path).reader(choice.next, choice.reading)
        except ModelError as error:
            journal.models.record(replace(choice, next=None))
            journal.notify(f"The model was not changed. {error}.")
            return None
        journal.models.record(replace(choice, in_use=choice.next, earlier=choice.in_use, next=None))
        journal.note("model", f"{describe(reader)}, takes over from {choice.in_use}")
    return reader


def read_by(reader: Reader, pocket: Pocket) -> Pocket:
    """Return a pocket with the model that read it."""
    source = None if pocket.number is None else f"model:{reader.recognizer.name}"
    return replace(pocket, source=source, model=reader.recognizer.sha256, threshold=reader.threshold)
