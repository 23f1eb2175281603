"""What the public functions take as the name of a file or folder."""

import os
from typing import TypeAlias

PathName: TypeAlias = str | os.PathLike[str]
