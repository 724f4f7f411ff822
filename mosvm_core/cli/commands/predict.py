"""mosvm predict"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mosvm_core import text
from mosvm_core.cli.common import (
    common_options,
    counts_and_rates,
    print_json,
    print_table,
    progress_line,
    say,
    warn,
)
from mosvm_core.cli.data_options import data_options
from mosvm_core.cli.files import FILE, force_option
from mosvm_core.datasets.spec import DataSpec
from mosvm_core.outputs import Kind, Output, beginning_with
from mosvm_core.progress import portion

if TYPE_CHECKING:
    from mosvm_core.study.export.scoring import Predictions

_PRINTED_ROWS = 200
_SCORES = Kind("table of scores", beginning_with("id,score,label,flag\n".encode("utf-8-sig")))


@click.command()
@click.argument("model", type=FILE)
@data_options
@click.option("--out", type=FILE, metavar="FILE.csv", help="Save every score as a table.")
@force_option
@common_options
def command(model: Path, spec: DataSpec, out: Path | None, force: bool, seed: int, as_json: bool) -> None:
    """Score new people. With --label, also check the classifier against their diagnoses.

    The regions, the atlas and the cleaning of images follow the classifier's training.
    """
    from mosvm_core.datasets.files.folders import user_path
    from mosvm_core.datasets.paths import paths_of
    from mosvm_core.study.export.classifier import describe, load_classifier
    from mosvm_core.study.export.scoring import predict, read_people

    output = out and Output(out, _SCORES, [model, *map(user_path, paths_of(spec).values())], force)
    if output:
        output.check()
    classifier = load_classifier(model)
    with progress_line() as progress:
        people = read_people(classifier, spec, portion(progress, 0, 0.6))
        predictions = predict(classifier, people, portion(progress, 0.6, 1))
    warn([*classifier.origin.cautions, *predictions.warnings])
    if output:
        output.write(text.csv(predictions.table()))
    if as_json:
        print_json(
            {"classifier": classifier.origin, "cautions": classifier.origin.cautions, **_as_json(predictions)}
        )
        return
    if not out:
        table = predictions.table().head(_PRINTED_ROWS)
        print_table(list(table.columns), table.itertuples(index=False))
        if (more := len(people) - len(table)) > 0:
            say(f"... and {more:,} more. --out or --json gives them all.")
        say("")
    say(describe(classifier), predictions.summary(classifier.class_names[0]))
    if out:
        say(f"Saved as {out}.")


def _as_json(predictions: "Predictions") -> dict[str, Any]:
    rows = zip(predictions.ids.tolist(), predictions.scores.tolist(), predictions.labels, strict=True)
    metrics = predictions.metrics
    return {
        "predictions": [
            {"id": id, "score": score, "label": label, "flag": predictions.flags.get(row)}
            for row, (id, score, label) in enumerate(rows)
        ],
        "metrics": metrics and counts_and_rates(metrics),
        "excluded": predictions.excluded,
        "warnings": predictions.warnings,
    }
