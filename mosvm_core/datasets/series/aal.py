"""The regions of the AAL atlas (Tzourio-Mazoyer et al. 2002), which need no download."""

from functools import cache

import numpy as np

from mosvm_core.datasets.dataset import Regions
from mosvm_core.storage import DATA_ROOT

_AAL = [line.split("\t") for line in (DATA_ROOT / "aal.tsv").read_text("utf-8").splitlines()[1:]]

AAL_CODES = tuple(int(row[1]) for row in _AAL)  # 2001, 2002, ...: the values in the published label image
AAL_CEREBRUM = 90  # the other 26 regions are the cerebellum
LEARNED_MARK = "learned by mosvm"  # in the header of exported maps


@cache
def aal_regions(count: int = len(_AAL)) -> Regions:
    """The first `count` of the 116 regions, with each one's centre of mass."""
    rows = _AAL[:count]
    return Regions("AAL", tuple(row[0] for row in rows), np.array([row[2:] for row in rows], dtype=float))
