"""How a long job says what it is doing."""

from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


class Progress:
    """Says nothing. Pass a subclass as `progress` to follow a job, as the commands do.

    Example:
        >>> class Printing(numbra.Progress):
        ...     def note(self, message):
        ...         print(message)
    """

    def note(self, message: str) -> None:
        """Take a fact about the job, such as which fonts it uses."""

    def warn(self, message: str) -> None:
        """Take the cause for which the job left a file out."""
        self.note(message)

    def track(self, items: Iterable[T], title: str, total: int) -> Iterable[T]:
        """Return the items of a long loop, of which there are `total`."""
        return items


SILENT = Progress()
