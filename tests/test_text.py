import csv
import io

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from mosvm_core import text
from mosvm_core.digest import digest


@given(st.text("ab![]()<>*_`#$:@/.\\&;|~-=+1", min_size=1))
def test_markdown_renders_as_the_same_characters(words):
    [inline] = [token for token in MarkdownIt().parse(text.markdown(words)) if token.type == "inline"]
    assert {child.type for child in inline.children} == {"text"}
    assert "".join(child.content for child in inline.children).replace("\u2060", "") == words


def test_plotly_text_has_no_tags_or_templates():
    assert text.plotly("<a href=x>%{y}</a>") == "&lt;a href=x&gt;&#37;{y}&lt;/a&gt;"


def test_csv_has_no_formulas_and_keeps_numbers():
    table = pd.DataFrame({"=head": ["=1+1", " @x", "-y", "fine"], "n": [-1.5, 2, 3, 4]})
    rows = list(csv.reader(io.StringIO(text.csv(table).decode("utf-8-sig"))))
    assert [row[0] for row in rows] == ["'=head", "'=1+1", "' @x", "'-y", "fine"]
    assert rows[1][1] == "-1.5"


def test_a_digest_sees_one_changed_value_in_a_large_array():
    values = np.zeros((2000, 500))
    before = digest(values)
    values[1234, 321] = 1e-300
    assert digest(values) != before
    assert digest(["ab", "c"]) != digest(["a", "bc"])
