"""Users' text stays text: one escape for each place that would otherwise interpret it."""

import html
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit finds links, emoji and icon codes after backslashes are resolved. An unseen joiner parts them.
_AUTOLINK = re.compile(r"(?<=:)(?=\S)|(?<=\S)(?=@)|(?<=www)(?=\.)", re.IGNORECASE)
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def markdown(text: object) -> str:
    """For st.write, st.error, captions, metrics, widget labels and st.table."""
    return _PUNCTUATION.sub(r"\\\g<0>", _AUTOLINK.sub("\u2060", str(text)))


def plotly(text: object) -> str:
    """For titles, tick labels, legends and hover text, which render HTML and %{...} templates."""
    return html.escape(str(text), quote=False).replace("%{", "&#37;{").replace("$", "&#36;")


def terminal(text: object) -> str:
    """For the command's output, where control characters could move the cursor."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", str(text))


def csv(table: "pd.DataFrame") -> bytes:
    """A CSV file in which no text can start a spreadsheet formula. The BOM tells Excel that it is UTF-8."""

    def defuse(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell

    safe = table.apply(lambda column: column if column.dtype.kind in "biuf" else column.map(defuse))
    return safe.rename(columns=defuse).to_csv(index=False).encode("utf-8-sig")
