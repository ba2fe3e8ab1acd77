"""A data frame that shows its pictures."""

from __future__ import annotations

import html
from typing import Any

import pandas as pd

from lemango.data.depiction import image_tag
from lemango.substructures.picture import Picture

_WIDEST = 60
_CELL = '<{0} class="tex2jax_ignore mathjax_ignore">{1}</{0}>'


def _shown(value: Any) -> str:
    if isinstance(value, Picture):
        return image_tag(value.svg())
    text = f"{value:.3g}" if isinstance(value, float) else str(value)
    return html.escape(text if len(text) <= _WIDEST else f"{text[:_WIDEST]}...")


class PictureTable(pd.DataFrame):
    """A ``DataFrame`` whose pictures are drawn in Jupyter, while all else stays text."""

    @property
    def _constructor(self) -> type[PictureTable]:
        return PictureTable

    def _repr_html_(self) -> str:
        shown = self.head(pd.get_option("display.max_rows") or len(self))
        header = "".join(_CELL.format("th", _shown(name)) for name in ["", *shown.columns])
        rows = [
            "".join(_CELL.format("td", _shown(value)) for value in row) for row in shown.itertuples(name=None)
        ]
        more = f"<p>{len(self) - len(shown)} more rows</p>" if len(shown) < len(self) else ""
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in [header, *rows])}</table>{more}"
