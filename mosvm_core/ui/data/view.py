"""What was read: the split, a picture, the people, the notes and who was left out."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from mosvm_core import text
from mosvm_core.datasets import Dataset
from mosvm_core.datasets.summary import class_titles, covariates_by_class, size_of
from mosvm_core.plots import data as plots
from mosvm_core.study.record import Study
from mosvm_core.ui import shell
from mosvm_core.ui.data.atlas_view import atlas_view
from mosvm_core.ui.state.workspace import Workspace
from mosvm_core.ui.widgets.charts import download_csv, show_chart
from mosvm_core.wording import either

_SHOWN_ROWS, _SHOWN_COLUMNS = 1000, 100


def show_heading(study: Study, dataset: Dataset) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader(text.markdown(study.summary.title), anchor=False, width="content")
        left_out = f"{len(dataset.excluded):,} left out" if dataset.excluded else "no one left out"
        filters = [f"only where {column} is {either(values)}" for column, values in study.data.where]
        st.caption(text.markdown("; ".join([size_of(dataset), *filters, left_out])), width="stretch")
        shell.link("Front", "See the trade-offs")


def show_split(work: Workspace, study: Study, dataset: Dataset) -> None:
    st.markdown("**The split**")
    figure = work.remember(
        "data_split", (id(dataset), study.settings), lambda: plots.split_figure(dataset, study.summary.counts)
    )
    show_chart(figure, "data_split", "Cases and controls in the training, validation and test rows")
    settings = study.settings
    _, validation, test = (round(100 * share / sum(settings.fractions)) for share in settings.fractions)
    st.session_state.update(data_validation=validation, data_test=test, data_seed=settings.seed)

    def resplit() -> None:
        validation, test, seed = (st.session_state[f"data_{name}"] for name in ("validation", "test", "seed"))
        fractions = (100 - validation - test) / 100, validation / 100, test / 100
        work.resplit(replace(settings, fractions=fractions, seed=seed))

    *shares, seed = st.columns(3)
    for cell, (part, now) in zip(shares, {"validation": validation, "test": test}.items(), strict=True):
        cell.number_input(
            f"{part.title()}, %", min(5, now), max(45, now), step=5, key=f"data_{part}", on_change=resplit
        )
    seed.number_input("Seed", 0, 2**31 - 1, key="data_seed", on_change=resplit)


def show_picture(work: Workspace, study: Study, dataset: Dataset) -> None:
    if dataset.kind == "table":
        st.markdown("**The training rows, along their two main directions**")
        figure = work.remember(
            "data_overview",
            (id(dataset), study.settings),
            lambda: plots.overview_figure(dataset, study.split.train),
        )
        show_chart(figure, "data_overview", "The training rows on two principal components, by class")
    elif dataset.kind == "series":
        _show_subject(dataset)
    else:
        atlas_view(work, study)


@st.fragment
def _show_subject(dataset: Dataset) -> None:
    st.markdown("**One subject's series, as read**")
    titles = class_titles(dataset.positive, dataset.negative)
    row = st.selectbox(
        "Subject",
        range(len(dataset)),
        format_func=lambda row: f"{dataset.ids[row]} · {titles[not dataset.y[row]]}",
        label_visibility="collapsed",
    )
    show_chart(plots.series_figure(dataset, row), "data_series", "One subject's regions over time")


def show_values(work: Workspace, study: Study, dataset: Dataset) -> None:
    """Mean connectivity for series, and the cells themselves for a table."""
    if dataset.kind == "series":
        st.markdown("**Mean connectivity by class** :gray[Pearson correlation, training subjects only]")
        figure = work.remember(
            "data_means",
            (id(dataset), study.settings),
            lambda: plots.connectivity_figure(dataset, study.split.train),
        )
        show_chart(figure, "data_means", "Mean correlation matrices of both classes, and their difference")
    elif isinstance(dataset.samples, pd.DataFrame):
        table = dataset.samples.iloc[:_SHOWN_ROWS, :_SHOWN_COLUMNS]
        part = f"The first {len(table):,} rows and {table.shape[1]} columns" * (
            table.shape != dataset.samples.shape
        )
        st.markdown("**The values, as read**" + f" :gray[{part}]" * bool(part))
        classes = [dataset.positive if case else dataset.negative for case in dataset.y[:_SHOWN_ROWS]]
        people = pd.DataFrame({"ID ": dataset.ids[:_SHOWN_ROWS], "Class ": classes}, table.index)
        st.dataframe(pd.concat([people, table], axis=1), hide_index=True, height=250, placeholder="missing")


def show_account(dataset: Dataset) -> None:
    """The people beside the notes, or the notes alone where there is nothing to say of the people."""
    rows = covariates_by_class(dataset)
    people, notes = st.columns(2, gap="large") if rows or dataset.excluded else [st.container()] * 2
    with people:
        if rows:
            _show_classes(dataset, rows)
        if dataset.excluded:
            _show_left_out(dataset)
    with notes:
        _show_notes(dataset)


def _show_classes(dataset: Dataset, rows: list[tuple[str, str, str]]) -> None:
    st.markdown("**Who is in each class**")
    titles, sizes = class_titles(dataset.positive, dataset.negative), (dataset.y.sum(), (~dataset.y).sum())
    header = [" ", *(text.markdown(f"{name}, n = {n:,}") for name, n in zip(titles, sizes, strict=True))]
    cells = [[text.markdown(cell) for cell in row] for row in rows]
    st.table(pd.DataFrame(cells, columns=header).set_index(" "), border="horizontal")


def _show_left_out(dataset: Dataset) -> None:
    st.markdown("**Left out**")
    table = pd.DataFrame([(entry.id, entry.reason) for entry in dataset.excluded], columns=["ID", "Reason"])
    st.dataframe(table.head(10 * _SHOWN_ROWS), hide_index=True, height=min(250, 38 + 35 * len(table)))
    download_csv(table, "left-out")


def _show_notes(dataset: Dataset) -> None:
    st.markdown("**How it was read**")
    st.markdown("\n".join(f"- {text.markdown(note)}" for note in dataset.notes) or "As the catalog gives it.")
    if dataset.credit:
        st.caption(text.markdown(dataset.credit))
