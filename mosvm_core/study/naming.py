"""The two classes as they are named in a sentence."""

from mosvm_core.datasets.summary import class_titles

_ANSWERS = {"yes", "no", "true", "false"}


def class_names(positive: str, negative: str, column: str | None) -> tuple[str, str]:
    """A code such as 3 or "yes" means nothing without the column that it is in."""
    if class_titles(positive, negative) == (positive, negative) and positive.casefold() not in _ANSWERS:
        return positive, negative
    prefix = f"{column} =" if column and not column.isdigit() else "class"
    return f"{prefix} {positive}", f"{prefix} {negative}"
