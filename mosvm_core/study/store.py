"""Study files, and the dashboard's own copies of them under unguessable tokens."""

import re
import secrets
from pathlib import Path

from mosvm_core.archive import Format
from mosvm_core.errors import InputError
from mosvm_core.storage import cache_folder
from mosvm_core.study.record import Study

SUFFIX = ".mosvm"
_FORMAT = Format("mosvm study", 1, Study)
_TOKEN = re.compile(r"[0-9a-f]{32}")


def per_person_data(study: Study) -> tuple[str, ...]:
    """What the study's file holds about individuals; empty if nothing."""
    held = {
        "the IDs of people who were left out": study.summary.excluded,
        "import notes, which may name people": study.summary.notes or study.summary.warnings,
        "a PCA basis, which spans the training rows": study.features and study.features.unit == "components",
        "each person's label and scores": study.comparison or study.validation,
    }
    return tuple(what for what, present in held.items() if present)


def privacy_note(study: Study) -> str:
    held = per_person_data(study)
    return f"It holds per-person data: {'; '.join(held)}." if held else "It holds no per-person data."


def study_bytes(study: Study) -> bytes:
    return _FORMAT.to_bytes(study, per_person_data=per_person_data(study))


def save_study(study: Study, path: Path | str) -> None:
    _FORMAT.write(study, Path(path), per_person_data=per_person_data(study))


def load_study(source: Path | str | bytes) -> Study:
    study = _FORMAT.read(Path(source) if isinstance(source, str) else source)
    if not _is_coherent(study):
        raise InputError("The study file is damaged: its front and its choices do not fit together.")
    return study


def new_token() -> str:
    return secrets.token_hex(16)


def is_token(text: str) -> bool:
    return bool(_TOKEN.fullmatch(text))


def token_path(token: str) -> Path:
    return cache_folder("studies") / f"{token}{SUFFIX}"


def _is_coherent(study: Study) -> bool:
    choices = [study.best, study.recommended, study.choice, *study.pins]
    if study.front is None:
        return not any(choices)
    front, size = study.front, len(study.points)
    return (
        study.features is not None
        and (front.objectives.shape, front.intercept.shape) == ((size, 3), (size,))
        and (front.coef.ndim, front.coef.shape[:1]) == (2, (size,))
        and all(
            choice and len(choice.points) == len(choice.shares) > 0 and set(choice.points) <= set(range(size))
            for choice in choices
        )
    )
