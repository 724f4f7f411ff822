"""What people type into text boxes."""


def typed_path(text: str) -> str:
    return text.strip().strip('"')  # Windows puts quotation marks around a copied path


def typed_list(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))
