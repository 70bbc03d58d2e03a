"""Running the compiler and the plotting program."""

import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]


class Problem(Exception):
    """The comparison cannot go on, for this reason."""


def output_of(command: Sequence[str | Path], packages: str, text: str = "") -> bytes:
    """Feeds `text` to a command that needs Debian's `packages`."""
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, input=text.encode(), capture_output=True, check=False)
    except FileNotFoundError as missing:
        raise Problem(f"{words[0]} is not installed; this step needs {packages}") from missing
    if done.returncode:
        complaint = done.stderr.decode(errors="replace")
        raise Problem(f"{shlex.join(words)}\n{complaint}This step needs {packages}.")
    return done.stdout
