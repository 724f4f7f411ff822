"""mosvm export"""

from pathlib import Path

import click

from mosvm_core.cli.choice_options import Wish, choice_options
from mosvm_core.cli.common import common_options, print_json, say, warn
from mosvm_core.cli.files import FILE, require_other


@click.command()
@click.argument("source", metavar="STUDY", type=FILE)
@choice_options
@click.option("--out", type=FILE, required=True, metavar="MODEL", help="Such as clinic.mosvm-model.")
@common_options
def command(source: Path, wish: Wish, out: Path, seed: int, as_json: bool) -> None:
    """Save a study's choice, without any person's rows. The study's data is not needed."""
    from mosvm_core.study import load_study
    from mosvm_core.study.export.classifier import describe, export_classifier, save_classifier

    require_other(out, source)
    study = wish.applied_to(load_study(source))
    classifier = export_classifier(study)
    save_classifier(classifier, out)
    warn(classifier.origin.cautions)
    if as_json:
        print_json({"out": str(out), **vars(classifier.origin)})
    else:
        say(describe(classifier), f"Saved as {out}.")
