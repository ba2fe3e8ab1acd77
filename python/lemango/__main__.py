"""Runs the ``lemango`` command."""

from .cli import main

raise SystemExit(main())
