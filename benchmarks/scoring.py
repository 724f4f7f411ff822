"""Scoring table rows with an exported classifier, against only reading them, in CPU time."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import cpu_timed, print_row
from mosvm_core.datasets import DataSpec, load_dataset
from mosvm_core.study import Settings, export_classifier, predict, read_people, solve, start_study

REPEATS = 5


def people(n_rows: int, mixed: bool) -> pd.DataFrame:
    """Breast-cancer rows, drawn again with noise. `mixed` adds 5% gaps and three columns of words."""
    source, random = load_dataset("breast-cancer"), np.random.default_rng(n_rows)
    rows = random.integers(len(source), size=n_rows)
    table = source.samples.iloc[rows].reset_index(drop=True)
    table *= random.normal(1, 0.05, table.shape)
    if mixed:
        table = table.mask(random.random(table.shape) < 0.05)
        for name, levels in (
            ("side", ["left", "right"]),
            ("grade", list("abcd")),
            ("ward", list("klmnopqr")),
        ):
            table[name] = random.choice(levels, n_rows)
    table.insert(0, "id", [f"p{row}" for row in range(n_rows)])
    return table.assign(diagnosis=np.where(source.y[rows], "malignant", "benign"))


def compare(path: Path, n_rows: int, mixed: bool) -> None:
    people(600, mixed).to_csv(path, index=False)
    spec = DataSpec(str(path), label="diagnosis", positive=("malignant",))
    classifier = export_classifier(solve(*start_study(spec, Settings(n_points=40))))
    people(n_rows, mixed).drop(columns="diagnosis").to_csv(path, index=False, float_format="%.5g")
    dataset = read_people(classifier, str(path))
    sides = (
        lambda: pd.read_csv(path),
        lambda: read_people(classifier, str(path)),
        lambda: predict(classifier, dataset),
    )
    pandas, read, score = np.min([[cpu_timed(side)[0] for side in sides] for _ in range(REPEATS)], axis=0)
    table = f"{n_rows:,} × {'33, with gaps and words' if mixed else '30'}"
    print_row(table, pandas, read, score, score / read, (read + score) / read, (read + score) / pandas)


def main() -> None:
    times = ("`pandas.read_csv`, s", "our reading, s", "scoring, s")
    print_row("table", *times, "scoring ÷ our reading", "both ÷ our reading", "both ÷ pandas")
    print_row(*["---"] * 7)
    with tempfile.TemporaryDirectory() as folder:
        for n_rows, mixed in ((100_000, False), (100_000, True), (1_000_000, False)):
            compare(Path(folder) / "people.csv", n_rows, mixed)


if __name__ == "__main__":
    main()
