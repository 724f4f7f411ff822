"""Files that commands read and write."""

from pathlib import Path

import click

from mosvm_core.errors import InputError

FILE = click.Path(dir_okay=False, path_type=Path)


def require_other(out: Path | None, *sources: Path | str | None) -> None:
    """Refuse an --out that would overwrite a command's own input."""
    for source in sources:
        if out and source and out.resolve() == Path(source).resolve():
            raise InputError(f"--out would overwrite {source}, which is being read. Choose another name.")
