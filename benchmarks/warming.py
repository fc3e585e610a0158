"""Reading files into the system's cache, so that no contender pays for the disk.

Some systems drop what was not read for a minute, so this is done before every pass.
"""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path


def warm(*files):
    """In another process: closing a database's file in this one would drop its locks."""
    subprocess.run([sys.executable, __file__, *files], check=True)


def _read(file):
    with suppress(FileNotFoundError), file.open("rb") as content:  # a segment may have been merged away
        while content.read(2**20):
            pass


if __name__ == "__main__":
    for name in sys.argv[1:] * 2:  # what was read only once is the first to go
        _read(Path(name))
