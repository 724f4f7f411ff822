"""mosvm datasets: list the catalog."""

import click


@click.command("datasets")
def command() -> None:
    """List the catalog."""
    from mosvm_core.datasets.catalog import entries

    for entry in entries():
        click.echo(f"{entry.name:<16}{entry.summary}")
