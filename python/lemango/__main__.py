"""Runs the ``lemango`` command."""

from lemango.cli import main

raise SystemExit(main())
