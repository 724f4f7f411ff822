"""What people type into text boxes and on the command line."""


def unquoted(text: str) -> str:
    return text.strip().strip('"')  # Windows puts quotation marks around a copied path


def comma_list(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))
