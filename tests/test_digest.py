from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mosvm_core.datasets.catalog.simulated import simulate_cohort
from mosvm_core.digest import digest

TABLE = pd.DataFrame({"age": [8.0, np.nan, 11.0], "sex": ["F", None, "é"]})


def test_digests_in_saved_studies_never_change():
    assert (
        digest(TABLE, np.array([True, False]), np.array(["a", "bc"]), np.arange(3), None, 0.1)
        == "b620a3751bac7d4d73e3f67c23794166"
    )


@pytest.mark.parametrize(
    ("one", "other"),
    [
        *((TABLE, TABLE.astype({"sex": kind})) for kind in (object, "string", "category")),
        (TABLE, TABLE.astype({"age": "Int64"})),
        (np.array(["a", "bc"], "U9"), np.array(["a", "bc"], object)),
        (np.arange(3, dtype="<i4"), np.arange(3, dtype=">i8")),
        (np.array([np.nan, 1]), np.array([-np.nan, 1], ">f8")),
        ((np.float64(0.1), np.str_("a")), (0.1, "a")),
    ],
)
def test_how_a_library_stores_the_values_does_not_count(one, other):
    assert digest(one) == digest(other)


def test_every_value_counts():
    changes = [{"sex": ["F", "nan", "é"]}, {"sex": ["é", None, "F"]}, {"age": [8 + 1e-14, np.nan, 11]}]
    tables = [TABLE, TABLE[::-1], TABLE.add_suffix("s"), *(TABLE.assign(**change) for change in changes)]
    assert len(set(map(digest, tables))) == len(tables)


def test_the_simulated_cohort_is_the_same_under_another_machines_rounding():
    cohort = simulate_cohort(6, 20)
    assert replace(cohort, samples=cohort.samples * (1 + 4e-16)).digest == cohort.digest
    assert replace(cohort, samples=cohort.samples * 1.0001).digest != cohort.digest
