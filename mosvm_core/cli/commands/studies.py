"""mosvm studies"""

import click

from mosvm_core.cli.common import common_options, print_json, say


@click.command(short_help="List the studies that the dashboard keeps.")
@common_options
def command(seed: int, as_json: bool) -> None:
    """List the dashboard's studies, latest first. Any of their files can be given to a command."""
    from mosvm_core.study.saving.shelf import shelved

    studies = list(shelved())
    if as_json:
        print_json({"studies": [vars(one) | {"path": str(one.path)} for one in studies]})
        return
    for one in studies:
        say(f"{one.name}  ({one.saved})", f"    {one.results}", f"    {one.path}")
    if not studies:
        say("There are none yet. The dashboard saves each study as you work.")
