"""The atlas and the cleaning of NIfTI images."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from mosvm_core import text
from mosvm_core.datasets import DataSpec
from mosvm_core.datasets.files.uploads import keep_upload
from mosvm_core.digest import digest
from mosvm_core.errors import MosvmError
from mosvm_core.typed import comma_list
from mosvm_core.ui.state.workspace import Workspace
from mosvm_core.ui.widgets import notices
from mosvm_core.ui.widgets.labels import LABELS

OPTION_WIDTH = 188  # the longest title stays on one line, and a row of options wraps to the window
_ATLASES = {
    "": "The data's own, or else learned",
    "learned": "Learned from the training subjects",
    "aal": "AAL (downloaded once)",
    "msdl": "MSDL (downloaded once)",
    "smith": "Smith (downloaded once)",
}


def image_options(work: Workspace, spec: DataSpec) -> DataSpec | None:
    """The spec as the user now wants it, if they have changed it."""
    study, problem = work.current()
    volumes = bool(study and problem and study.data.source == spec.source and problem.dataset.kind == "table")
    key = digest(spec)  # so that the widgets start afresh from each new spec
    changes: dict[str, Any] = {}
    if not volumes:
        options = list(dict.fromkeys([*_ATLASES, spec.atlas or ""]))
        atlas = st.selectbox(
            LABELS["atlas"],
            options,
            options.index(spec.atlas or ""),
            format_func=lambda name: _ATLASES.get(name) or Path(name).name,
            key=f"atlas_{key}",
            width=340,
        )
        changes["atlas"] = atlas or None
    with st.expander("Cleaning, and your own atlas or mask"), st.form(f"images_{key}", border=False):
        cleaning = _cleaning(spec, volumes)
        left, right = st.columns(2)
        files = {"mask": left.file_uploader(LABELS["mask"], ["nii", "gz"])}
        if not volumes:
            files["atlas"] = right.file_uploader("Atlas: 3-D labels or 4-D maps", ["nii", "gz"])
        if spec.mask and left.checkbox(f"Stop using {text.markdown(Path(spec.mask).name)}"):
            cleaning["mask"] = None
        st.caption("Slice timing, realignment and normalisation are left to fMRIPrep or DPARSF.")
        if st.form_submit_button("Apply", type="primary"):
            try:
                kept = {name: str(keep_upload([(file.name, file)])) for name, file in files.items() if file}
                changes |= cleaning | kept
            except MosvmError as error:
                notices.error(error)
    wanted = replace(spec, **changes)
    return None if wanted == spec else wanted


def _cleaning(spec: DataSpec, volumes: bool) -> dict[str, Any]:
    row = st.container(horizontal=True)
    number: Any = partial(row.number_input, format="%g", width=OPTION_WIDTH)
    dropped = number(LABELS["drop_volumes"], 0, value=max(spec.drop_volumes, 0), format="%d")
    smoothing = number(LABELS["smoothing"], value=spec.smoothing, step=1.0, placeholder="None")
    low, high = spec.band_pass or (None, None)
    low = number(f"{LABELS['band_pass']} from, Hz", value=low, step=0.01, placeholder="Such as 0.01")
    high = number(f"{LABELS['band_pass']} to, Hz", value=high, step=0.01, placeholder="Such as 0.08")
    seconds = number(
        LABELS["repetition_time"], value=spec.repetition_time, step=0.1, placeholder="From the files"
    )
    cleaning = {
        "drop_volumes": dropped,
        "smoothing": smoothing or None,
        "band_pass": (low or 0.0, high or 0.0) if low or high else None,
        "repetition_time": seconds or None,
    }
    if volumes:
        return cleaning
    left, right = st.columns(2)
    names = left.text_input(
        LABELS["confounds"],
        ", ".join(spec.confounds),
        placeholder="Motion, white matter, CSF and drifts",
        help="Columns of each image's confounds table, between commas; `*` is a wildcard. Or `none`.",
    )
    pattern = right.text_input(LABELS["files"], spec.files or "", placeholder="Such as *task-rest*")
    return cleaning | {"confounds": comma_list(names), "files": pattern.strip() or None}
