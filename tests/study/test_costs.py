"""A list of tests and their costs, as people write it."""

import pandas as pd
import pytest

from mosvm_core.errors import InputError
from mosvm_core.study.column_rules import read_costs

COSTS = (("MRI", 1200.0), ("HbA1c", 12.5), ("age", 0.0), ("total cholesterol", 50.0))
PLAIN = "MRI,1200\nHbA1c,12.5\nage,0\ntotal cholesterol,50\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (path := tmp_path / "costs.csv").write_text(text, encoding)
        return read_costs(path)

    return read


@pytest.mark.parametrize("above", ["", "test{}cost\n", "Prices for 2024\n\nTest{}Cost (EUR)\n"])
@pytest.mark.parametrize(
    ("separator", "prices"),
    [
        (",", ["1200", "12.5", "0", "50"]),
        (",", ['"$1,200"', "$12.50", "$0", "$50"]),
        (",", ['"1.200,00 €"', '"12,50 €"', "0", "50€"]),
        (";", ["1.200 €", "12,50 €", "0 €", "50,- €"]),
        (";", ["1.200", "12,5", "0", "50"]),
        ("\t", ["CHF 1'200", "CHF 12.50", "CHF 0", "CHF 50.-"]),
    ],
)
def test_every_way_of_writing_reads_alike(read, above, separator, prices):
    rows = [f"{name}{separator}{price}" for (name, _), price in zip(COSTS, prices, strict=True)]
    assert read(above.format(separator) + "\n".join(rows)) == COSTS


def test_a_workbook_with_the_costs_first(tmp_path):
    table = pd.DataFrame(COSTS, columns=["test", "cost"])[["cost", "test"]]
    table.to_excel(path := tmp_path / "costs.xlsx", index=False, startrow=2, startcol=1)
    assert read_costs(path) == COSTS


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("age,5", (("age", 5),)),
        ("MRI,€50\nmean radius,€2\n", (("MRI", 50), ("mean radius", 2))),
        ("MRI;12,50 €\n", (("MRI", 12.5),)),
    ],
)
def test_no_test_is_taken_for_a_header_or_a_summary(read, text, expected):
    assert read(text, "cp1252") == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "two columns"),
        ("test,cost\n", "two columns"),
        ("ECG,n/a\n" + PLAIN, "Row 1 has 'ECG', 'n/a'"),
        ("ECG,50-80\n" + PLAIN, "Row 1 has 'ECG', '50-80'"),
        ("ECG,\n" + PLAIN, "Row 1 has 'ECG'"),
        ("test,cost\nECG,free\n" + PLAIN, "Row 2 has 'ECG', 'free'"),
        ("test,cost\nECG,\n" + PLAIN, "Row 2 has 'ECG'"),
        (PLAIN + "ECG,12,50\n", "Row 5 has 'ECG', '12', '50'"),
        (PLAIN + "ECG,5k\n", "Row 5"),
        ("MRI,$50\nECG,£5\n", "one currency"),
        ("MRI;1,200\nECG;5\n", "'1,200' could have a decimal comma"),
    ],
)
def test_refusals_name_the_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
