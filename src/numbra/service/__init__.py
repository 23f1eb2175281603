"""The pages that stand alone: labelling pictures, and reading them over HTTP."""

from typing import TYPE_CHECKING

from numbra.lazy import lazy_names

__all__ = ["label", "serve"]

if TYPE_CHECKING:
    from numbra.service.labeller import label
    from numbra.service.server import serve
else:
    __getattr__ = lazy_names(__name__, {"label": "labeller", "serve": "server"})
