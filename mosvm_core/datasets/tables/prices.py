"""Amounts of money, as people write them."""

import re
from collections.abc import Sequence

import pyarrow as pa

from mosvm_core.datasets.tables.numbers import EITHER_WAY, Spellings, could_be_number
from mosvm_core.errors import InputError
from mosvm_core.wording import listed, quoted

_CURRENCY = (
    r"[A-Z]{0,2}[$£¥€₹₩₽₺₪]|(?i:usd|euros?|eur|gbp|chf|cad|aud|cny|rmb|jpy|inr|[sdn][eko]k|kr\.?|zł|元)"
)
_PRICE = re.compile(rf"(?:({_CURRENCY}) ?)?(.+?)(?:[.,][-–])?(?: ?({_CURRENCY}))?")  # 50,- is a round 50
_HEADING = re.compile(
    rf"(?i:test|name|feature|column|variable|item|.*(?:cost|price|kosten|preis|prix|coût|precio|费用|价格).*)"
    rf"|sep=.?|{_CURRENCY}"
)


def is_price(cell: str) -> bool:
    return bool((parts := _PRICE.fullmatch(cell)) and could_be_number(parts[2]))


def is_heading(cells: list[str]) -> bool:
    """Only its words tell a header from a test with no cost, such as 'ECG, free'."""
    return any(map(_HEADING.fullmatch, cells)) and not any(map(is_price, cells))


def read_prices(cells: Sequence[str]) -> list[float]:
    """Each cell `is_price`. Refuses two currencies, and a mark that could part thousands or decimals."""
    parts = [match for match in map(_PRICE.fullmatch, cells) if match]
    currencies = {(match[1] or match[3] or "").upper() for match in parts} - {""}
    if len(currencies) > 1:
        raise InputError(f"The costs are in {listed(sorted(currencies))}. Write them in one currency.")
    amounts = [match[2] for match in parts]
    if currencies:  # money has no third decimal, so $1,200 and 1.200 € are both twelve hundred
        amounts = [re.sub("[.,]", "", text) if EITHER_WAY.fullmatch(text) else text for text in amounts]
    spellings = Spellings(pa.array(amounts))
    doubted = [text for text in amounts if "," in text and EITHER_WAY.fullmatch(text)]
    if doubted and len(spellings.marks) != 1:
        raise InputError(f"The cost {quoted(doubted[0])} could have a decimal comma. Write it with no comma.")
    return list(map(float, spellings.typed("cost", None)))
