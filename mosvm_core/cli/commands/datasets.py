"""mosvm datasets"""

from pathlib import Path

import click

from mosvm_core.cli.common import common_options, print_json, say


@click.command()
@click.option(
    "--adhd200",
    metavar="FOLDER",
    type=click.Path(path_type=Path),
    help="Remember where your copy of the ADHD-200 release is.",
)
@common_options
def command(adhd200: Path | None, seed: int, as_json: bool) -> None:
    """List the catalog. Any of its names can be given as DATA."""
    from mosvm_core.datasets.catalog.adhd200 import HOW_TO_GET, RELEASE_PAGE, own_copy, set_own_copy
    from mosvm_core.datasets.catalog.entries import entries

    if adhd200:
        set_own_copy(adhd200)
    if as_json:
        fields = ("name", "title", "summary", "access", "ready", "size", "credit", "licence")
        print_json({"datasets": [{name: getattr(entry, name) for name in fields} for entry in entries()]})
        return
    for entry in entries():
        say(
            f"{entry.name:<18}{entry.title} [{entry.status}]",
            f"{'':<18}{entry.summary}",
            f"{'':<18}{entry.credit} ({entry.licence})",
        )
    if folder := own_copy():
        say("", f"Your copy of ADHD-200 is {folder}.")
    else:
        say("", f"ADHD-200 is at {RELEASE_PAGE}. {HOW_TO_GET}", "Then run: mosvm datasets --adhd200 FOLDER")
