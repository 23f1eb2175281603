"""The errors that numbra raises. Each message says what was wrong and what to do."""


class NumbraError(Exception):
    """Base of every error that bad input can cause."""


class ImageError(NumbraError):
    """A picture cannot be read, or two exposures do not belong together."""


class TooLargeError(ImageError):
    """A picture or an upload is over a stated limit."""


class ModelError(NumbraError):
    """A model or checkpoint cannot be used, or an export disagrees with its checkpoint."""


class FontError(NumbraError):
    """No usable font was found, or the font collection cannot be fetched."""


class UsageError(NumbraError, ValueError):
    """An argument or a settings file holds a value that cannot be used."""


class LabelError(NumbraError):
    """A labelled folder cannot be used."""


class WorkerError(NumbraError):
    """A process that shared the work was killed."""


class StationError(NumbraError):
    """The station cannot go on: its journal is in use, damaged or full, or a fault keeps coming back."""


class HardwareError(StationError):
    """The motor board, carousel, camera or lamps misbehaved. Trying again may help."""


class RefusedError(StationError):
    """An operator's or the server's request cannot be carried out."""
