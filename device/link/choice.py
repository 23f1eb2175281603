"""Choose the kind of link by its address."""

from collections.abc import Callable
from typing import TypeAlias

from numbra.device.config import LinkSettings
from numbra.device.journal.journal import Journal
from numbra.device.link.push_link import PushLink
from numbra.device.link.serial_link import SerialLink

Link: TypeAlias = SerialLink | PushLink


def open_link(settings: LinkSettings, journal: Journal, obey: Callable[[str, int | None], None]) -> Link:
    return SerialLink(settings, journal, obey) if settings.takes_commands else PushLink(settings, journal)
