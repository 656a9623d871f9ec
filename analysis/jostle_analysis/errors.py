"""The errors that reach a user. Each message is one line: the cause, then the cure."""

import shlex
import sys


class JostleError(Exception):
    """A run that failed."""

    exit_status = 1


class InputError(JostleError):
    """A file, key or value that cannot be used."""

    exit_status = 2


class MissingPackageError(JostleError):
    """An optional Python package. A bare `pip` may belong to another Python than Jostle's."""

    def __init__(self, use: str, package: str) -> None:
        command = shlex.join([sys.executable, "-m", "pip", "install", package])
        super().__init__(f"{use} needs the package {package}; run: {command}")
