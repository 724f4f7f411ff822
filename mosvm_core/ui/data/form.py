"""How the data is read. Every widget shows one field of the DataSpec, and a change reads the data again."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from mosvm_core import text
from mosvm_core.datasets import DataSpec
from mosvm_core.datasets.catalog import entries as catalog
from mosvm_core.datasets.choices import Choices, with_guesses
from mosvm_core.datasets.cohort.labels import tally
from mosvm_core.datasets.tables.cells import match_key
from mosvm_core.datasets.tables.columns import matching_column
from mosvm_core.ui.data.image_options import OPTION_WIDTH, image_options
from mosvm_core.ui.data.source import GUESSED, asked_for, choices_for, read
from mosvm_core.ui.state.workspace import Workspace
from mosvm_core.wording import either, quoted

_AUTOMATIC = "Automatic"
_ENCODINGS = ["utf-8", "windows-1252", "windows-1250", "windows-1251", "gb18030", "shift_jis", "utf-16-le"]


def _titled(title: str, name: str) -> str:
    """Messages name the command's options, so each widget shows its own."""
    option = name.removesuffix("_column").replace("_", "-")
    return title if name in ("label", "positive") else f"{title} `--{option}`"


class _Form:
    def __init__(self, work: Workspace, spec: DataSpec) -> None:
        self.work, self.spec = work, spec

    def bound(
        self, name: str, shown: Any, convert: Callable[[Any], Any] | None = None, **reset: Any
    ) -> dict[str, Any]:
        """Arguments that tie a widget to a field. Fields in `reset` depend on it, and are guessed anew."""
        key = f"data_{name}"
        st.session_state[key] = shown

        def changed() -> None:
            value = st.session_state[key]
            changes = {name: convert(value) if convert else value, **reset}
            read(self.work, replace(self.spec, **changes), guess=bool(reset))

        return {"key": key, "on_change": changed}

    def one(
        self, title: str, name: str, options: Sequence[str], reset: dict[str, Any] | None = None, **more: Any
    ) -> None:
        value = getattr(self.spec, name)
        value = value and (matching_column(options, value) or value)
        options = list(dict.fromkeys([*options, value] if value else options))
        more = {"placeholder": _AUTOMATIC, "index": None, "width": OPTION_WIDTH, **more}
        st.selectbox(_titled(title, name), options, **self.bound(name, value, **(reset or {})), **more)

    def several(self, title: str, name: str, options: Sequence[str], **more: Any) -> None:
        spelling = {match_key(option): option for option in options} if getattr(self.spec, name) else {}
        values = [spelling.get(match_key(value), value) for value in getattr(self.spec, name)]
        options = list(dict.fromkeys([*options, *values]))
        st.multiselect(
            _titled(title, name),
            options,
            **self.bound(name, values, tuple),
            **{"placeholder": "None", "width": OPTION_WIDTH, **more},
        )

    def words(self, title: str, name: str, placeholder: str) -> None:
        bound = self.bound(name, getattr(self.spec, name) or "", lambda words: words.strip() or None)
        st.text_input(_titled(title, name), placeholder=placeholder, width=OPTION_WIDTH, **bound)


def show_form(work: Workspace) -> bool:
    """Returns whether it waits to be told which values are the cases."""
    spec = asked_for(work)
    form = _Form(work, spec)
    if catalog.is_entry(spec.source):
        return _entry_form(form)
    choices = choices_for(spec)
    if choices is None:
        return False
    waiting = bool(choices.columns) and _ask_for_cases(form, choices)
    with st.expander("More on how it is read"), st.container(horizontal=True):
        _column_options(form, choices)
        _table_options(form, choices)
        if choices.kind == "series":
            _series_options(form)
    if choices.kind == "images" and (changed := image_options(work, spec)):
        read(work, changed)
        st.rerun()  # what is drawn so far belongs to the spec before
    return waiting


def _entry_form(form: _Form) -> bool:
    """A catalog entry comes with its label, so the choices are folded away, and read only once unfolded."""
    fold = st.expander("Label, cases and rows", key="data_entry_form", on_change="rerun")
    with fold:
        if not (fold.open and (choices := choices_for(form.spec)) and choices.columns):
            return False
        waiting = _ask_for_cases(form, choices)
        with st.container(horizontal=True):
            _column_options(form, choices)
    return waiting


def _ask_for_cases(form: _Form, choices: Choices) -> bool:
    """Show the label's widgets, and return whether the cases are yet to be chosen."""
    shown, guessed = with_guesses(form.spec, choices)
    form = form if guessed else _Form(form.work, shown)
    _label_row(form, choices)
    counts = choices.values.get(choices.label or "", {})
    if waiting := len(counts) > 1 and not form.spec.positive:
        question = f"Which values of {quoted(choices.label)} are the cases? It holds {tally(counts)}."
        st.info(f"{text.markdown(question)} Choose them under **Cases**.", icon=":material/help:")
    return waiting


def _label_row(form: _Form, choices: Choices) -> None:
    spec = form.spec
    label, positive, column, kept = st.columns(4)
    counts = choices.values.get(choices.label or "", {})
    with label:
        form.one(
            "Label",
            "label",
            [*choices.values, *choices.columns],
            {"positive": ()},
            index=0 if spec.label else None,
            width="stretch",
        )
    with positive:
        form.several("Cases", "positive", list(counts), placeholder="Choose", width="stretch")
    (name, values), *others = spec.where or ((None, ()),)
    filters = list(dict.fromkeys(filter(None, [*choices.values, name])))
    if name:
        st.session_state.setdefault("data_filter", name)

    def unfilter() -> None:
        if name:
            read(form.work, replace(spec, where=tuple(others)))

    chosen = column.selectbox(
        "Keep only rows where",
        filters,
        index=None,
        key="data_filter",
        placeholder="All rows",
        on_change=unfilter,
    )
    shown = list(values) if chosen == name else []
    kept.multiselect(
        "is one of",
        list(dict.fromkeys([*choices.values.get(chosen or "", ()), *shown])),
        disabled=chosen is None,
        placeholder="Any value",
        **form.bound(
            "where", shown, lambda picked: ((chosen, tuple(picked)), *others) if picked else tuple(others)
        ),
    )
    if spec.positive and st.session_state.get(GUESSED) == (spec.label, spec.positive):
        cases = text.markdown(either(spec.positive))
        st.info(
            f"Check this guess: the label is **{text.markdown(spec.label)}**, and the cases are **{cases}**.",
            icon=":material/help:",
        )


def _column_options(form: _Form, choices: Choices) -> None:
    columns = [name for name in choices.columns if name != choices.label]
    form.one("ID column", "id_column", columns)
    together = "A family, site or run that no split divides."
    form.one("Keep together", "group", columns, placeholder="Each ID", help=together)
    if choices.kind == "table":
        form.several("Always use", "covariates", columns, help="Columns that would otherwise be left out.")
        form.several("Leave out", "ignore", columns)
    else:
        form.several(
            "Also use", "covariates", columns, help="Extra predictors. Other columns are never features."
        )
        form.words("Regions", "regions", "1-90 for AAL; or all")


def _table_options(form: _Form, choices: Choices) -> None:
    anew = {"label": None, "positive": (), "where": (), "ignore": (), "covariates": (), "categorical": ()}
    anew |= {"group": None, "id_column": None}
    form.several("Categories", "categorical", choices.columns)
    form.several("Also missing", "missing", ["999", "9999", "99", "-99", "-9", "-1"], accept_new_options=True)
    st.number_input(
        _titled("Header row", "header"),
        0,
        value=None,
        placeholder=_AUTOMATIC,
        help="0 for none.",
        width=OPTION_WIDTH,
        **form.bound("header", form.spec.header, None, **anew),
    )
    marks = {".": "Point", ",": "Comma"}
    form.one("Decimal mark", "decimal", list(marks), {"positive": form.spec.positive}, format_func=marks.get)
    if choices.sheets or form.spec.sheet:
        form.one("Sheet", "sheet", choices.sheets, anew)
    else:
        form.one("Encoding", "encoding", _ENCODINGS, anew)


def _series_options(form: _Form) -> None:
    form.one("Time runs in", "time_axis", ["rows", "columns"])
    form.words("Atlas", "atlas", "aal, cc200, other")
    form.words("Files", "files", "*_aal.1D")
    bound = form.bound("drop_volumes", form.spec.drop_volumes)
    st.number_input(_titled("Drop first", "drop_volumes"), 0, width=OPTION_WIDTH, **bound)
