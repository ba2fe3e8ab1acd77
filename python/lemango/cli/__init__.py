"""The ``lemango`` command."""

from lemango.cli.commands import main

__all__ = ["main"]
