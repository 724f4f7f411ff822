"""Settings as a command line spells them, for the commands and for the report that quotes them."""

from mosvm_core.wording import reworded

_SHORTER = {
    "id_column": "id",
    "n_points": "points",
    "fractions": "split",
    "repetition_time": "tr",
    "own_copy": "adhd200",
}


def option(setting: str, value: str | None = None) -> str:
    flag = _SHORTER.get(setting, setting).replace("_", "-")
    if value in ("True", "False"):
        return f"--{flag}" if value == "True" else f"--no-{flag}"
    return f"--{flag}" if value is None else f"--{flag} {value}"


def with_options(message: object) -> str:
    return reworded(message, option)
