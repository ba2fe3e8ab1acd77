"""Progress bars that stay out of the way."""

from __future__ import annotations

import sys
import time
import warnings
from typing import Any, Literal

import numpy as np

Progress = bool | Literal["auto"]

_PATIENCE_SECONDS = 1.0


def _watched() -> bool:
    return "ipykernel" in sys.modules or bool(getattr(sys.stderr, "isatty", bool)())


class Bar:
    """A tqdm bar: always, never, or with ``"auto"`` once work proves long and a person is watching."""

    def __init__(self, progress: Progress) -> None:
        if not isinstance(progress, bool | np.bool_) and not (
            isinstance(progress, str) and progress == "auto"
        ):
            raise ValueError(f'progress must be True, False or "auto", not {progress!r}')
        self._auto = isinstance(progress, str)
        self._wanted = bool(progress)
        self._began = time.monotonic()
        self._bar: Any = None
        self._stage = ""

    def __enter__(self) -> Bar:
        self.show("", 0)
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if self._bar is not None:
            if error is None:
                self._bar.update(1 - self._bar.n)
            self._bar.close()

    def show(self, stage: str, done: float) -> None:
        """Show that a fraction of a stage is done."""
        if self._bar is None:
            early = self._auto and (time.monotonic() - self._began < _PATIENCE_SECONDS or not _watched())
            if early or not self._wanted:
                return
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # without ipywidgets, a text bar will do
                from tqdm.auto import tqdm
            layout = "{l_bar}{bar}| {elapsed}<{remaining}"
            self._bar = tqdm(
                desc=stage,
                total=1,
                initial=done,
                leave=not self._auto,
                bar_format=layout,
                miniters=0,
                smoothing=0,
            )
        elif stage != self._stage or done < self._bar.n:
            self._bar.set_description_str(stage, refresh=False)
            self._bar.reset()
        self._stage = stage
        self._bar.update(done - self._bar.n)
