"""Joining subjects' files to a participants table: by ID, never by order."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from mosvm_core.datasets.cells import as_text, is_text
from mosvm_core.datasets.columns import find_column, id_columns
from mosvm_core.datasets.dataset import Exclusion
from mosvm_core.datasets.people import People, row_ids, select_people
from mosvm_core.datasets.spec import DataSpec
from mosvm_core.datasets.subjects import files_by_subject, id_tokens, match_ids
from mosvm_core.datasets.tables import Table, read_table
from mosvm_core.datasets.wording import counted, listed, quoted
from mosvm_core.errors import InputError


def join_files(paths, root, spec, labelled=True, table=None):
    subjects = files_by_subject(paths, root)
    if table is None and spec.participants:
        table = read_table(Path(spec.participants), spec).frame
    if table is None:
        if labelled:
            raise InputError("Name the participants table with --participants FILE.")
        table = pd.DataFrame({"id": list(subjects)})
    ids = row_ids(table, id_columns(table)[0])
    files = {m[0]: subjects[n] for n, m in zip(subjects, match_ids(list(subjects), ids, list(subjects))) if m}
    people = select_people(table, ids, spec, labelled)
    people = people.without({i: "no file" for i, id in enumerate(people.ids) if id not in files})
    return people, [files[id] for id in people.ids]
