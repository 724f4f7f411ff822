"""Settings as the pages name them, on their widgets and in the library's messages."""

from mosvm_core import text
from mosvm_core.wording import reworded

LABELS = {
    "n_points": "Points",
    "max_norm": "Largest model size, ‖w‖₁",
    "pca": "Reduce the features by PCA",
    "regress_out": "Regress out",
    "published": "As published",
    "folds": "Folds",
    "repeats": "Repeats",
    "permutations": "Permutations",
    "protocol": "Protocol",
}
_SWITCH = {"True": "on", "False": "off"}


def with_labels(message: object) -> str:
    def word(setting: str, value: str | None) -> str:
        label = f"“{LABELS.get(setting, setting.replace('_', ' ').capitalize())}”"
        return label if value is None else f"{label} set to {_SWITCH.get(value, value)}"

    return reworded(message, word)


def worded(message: object) -> str:
    """A library's message as Markdown."""
    return text.markdown(with_labels(message))
