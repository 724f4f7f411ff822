"""What a report is made of. All text is plain: the template escapes it."""

import base64
import json
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd
import plotly.graph_objects as go

from mosvm_core import text


@dataclass(frozen=True)
class Text:
    words: str
    kind: Literal["paragraph", "heading", "note", "caution", "code"] = "paragraph"
    lead: str = ""  # set in bold before the words


@dataclass(frozen=True)
class Bullets:
    lines: tuple[str, ...]
    kind = "bullets"


@dataclass(frozen=True, eq=False)
class Table:
    shown: pd.DataFrame | None  # None offers only the download
    name: str
    whole: pd.DataFrame | None = None  # for the download, where that holds more
    number_format: str = ".2f"
    kind = "table"

    @property
    def rows(self) -> list[list[str]]:
        def cell(value: object) -> str:
            if isinstance(value, float):
                return "–" if pd.isna(value) else format(value, self.number_format)
            return str(value)

        return (
            [] if self.shown is None else [list(map(cell, row)) for row in self.shown.itertuples(index=False)]
        )

    @property
    def csv_link(self) -> str:
        table = self.shown if self.whole is None else self.whole
        return f"data:text/csv;base64,{base64.b64encode(text.csv(table)).decode()}"


@dataclass(frozen=True)
class Chart:
    figure: go.Figure
    name: str
    caption: str
    kind = "chart"

    @property
    def plotly(self) -> Any:
        return json.loads(self.figure.to_json(validate=False))


Block = Text | Bullets | Table | Chart


@dataclass(frozen=True)
class Section:
    title: str
    blocks: tuple[Block, ...]
