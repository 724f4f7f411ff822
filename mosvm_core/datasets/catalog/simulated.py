"""A simulated ADHD-like cohort, in which the true differences are known."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mosvm_core.datasets.dataset import Dataset
from mosvm_core.datasets.series.aal import AAL_CEREBRUM, aal_regions
from mosvm_core.errors import InputError

N_SUBJECTS = 140
N_VOLUMES = 180
IMAGE_COHORT = (80, 120)  # the subjects and volumes of the catalog's images
CASE_SHARE = 0.3

# Both hemispheres of each structure belong to its network.
NETWORKS = {
    "default mode": "Frontal_Sup_Medial Frontal_Med_Orb Cingulum_Ant Cingulum_Post Angular Precuneus "
    "Temporal_Mid",
    "frontoparietal": "Frontal_Sup Frontal_Mid Frontal_Mid_Orb Frontal_Inf_Oper Frontal_Inf_Tri Parietal_Sup "
    "Parietal_Inf",
    "sensorimotor": "Precentral Postcentral Supp_Motor_Area Paracentral_Lobule Cingulum_Mid",
    "auditory": "Rolandic_Oper Insula SupraMarginal Heschl Temporal_Sup",
    "visual": "Calcarine Cuneus Lingual Occipital_Sup Occipital_Mid Occipital_Inf Fusiform",
    "limbic": "Frontal_Sup_Orb Frontal_Inf_Orb Olfactory Rectus Hippocampus ParaHippocampal Amygdala "
    "Temporal_Pole_Sup Temporal_Pole_Mid Temporal_Inf",
    "subcortical": "Caudate Putamen Pallidum Thalamus",
}
# Pairs of structures whose coupling falls (-1) or rises (+1) with severity, in each hemisphere.
ALTERED = (
    ("Frontal_Mid", "Caudate", -1),
    ("Frontal_Inf_Tri", "Putamen", -1),
    ("Cingulum_Ant", "Parietal_Inf", -1),
    ("Supp_Motor_Area", "Thalamus", -1),
    ("Insula", "Cingulum_Post", +1),
    ("Precuneus", "Frontal_Inf_Oper", +1),
    ("Frontal_Med_Orb", "Amygdala", +1),
    ("Angular", "Occipital_Mid", +1),
)
# Cases lie this many standard deviations above controls, so no classifier can be perfect.
SEVERITY_GAP = 2.0
COUPLING = 0.55
IMAGE_MARK = "simulated by mosvm"  # in the header of each image, so that it is called simulated anywhere
_NOTE = (
    f"Simulated: no real person is in it. Cases differ in {2 * len(ALTERED)} planted connections, and their "
    "signals change faster. Severity overlaps between the classes, so some errors are certain."
)


def simulate_cohort(n_subjects: int = N_SUBJECTS, n_volumes: int = N_VOLUMES, seed: int = 0) -> Dataset:
    """Region series in which cases have altered connections and signals that change faster."""
    if not (2 <= n_subjects <= 5000 and 10 <= n_volumes <= 1000):
        raise InputError(
            f"A cohort has 2 to 5,000 subjects and 10 to 1,000 volumes; got {n_subjects} and {n_volumes}."
        )
    rng = np.random.default_rng(seed)
    regions = aal_regions(AAL_CEREBRUM)
    y = rng.permutation(np.arange(n_subjects) < round(CASE_SHARE * n_subjects))
    severity = SEVERITY_GAP * (y - 0.5) + rng.standard_normal(n_subjects)

    covariance = _healthy_covariance(regions.names, n_subjects, rng)
    for a, b, sign in _altered_pairs(regions.names):
        covariance[:, [a, b], [b, a]] += sign * COUPLING * np.tanh(severity / 2)[:, None]

    shocks = rng.standard_normal((n_subjects, n_volumes, AAL_CEREBRUM))
    series = shocks @ np.linalg.cholesky(covariance).mT
    memory = np.clip(0.42 - 0.12 * y + 0.07 * rng.standard_normal(n_subjects), 0, 0.9)[:, None]
    for volume in range(1, n_volumes):  # first-order autoregression that leaves the covariance as it is
        series[:, volume] = memory * series[:, volume - 1] + np.sqrt(1 - memory**2) * series[:, volume]

    cohort = Dataset(
        name="Simulated ADHD cohort",
        kind="series",
        samples=np.fromiter(series, dtype=object, count=n_subjects),
        y=y,
        ids=np.array([f"sim{number:03}" for number in range(1, n_subjects + 1)]),
        positive="ADHD",
        negative="control",
        covariates=_personal_details(y, rng),
        regions=regions,
    )
    return as_simulated(cohort)


def as_simulated(dataset: Dataset) -> Dataset:
    """Mark it, and find the planted connections among whichever regions it has."""
    pairs = _altered_pairs(dataset.regions.names if dataset.regions else ())
    planted = tuple((min(a, b), max(a, b)) for a, b, _ in pairs)
    return replace(dataset, simulated=True, planted=planted, notes=(_NOTE, *dataset.notes))


def participants_table(cohort: Dataset) -> pd.DataFrame:
    diagnosis = np.where(cohort.y, cohort.positive, cohort.negative)
    return pd.DataFrame({"participant_id": cohort.ids, "diagnosis": diagnosis}).join(cohort.covariates)


def _altered_pairs(names: tuple[str, ...]) -> list[tuple[int, int, int]]:
    named = [(f"{a}_{side}", f"{b}_{side}", sign) for a, b, sign in ALTERED for side in "LR"]
    return [(names.index(a), names.index(b), sign) for a, b, sign in named if a in names and b in names]


def network_membership(names: tuple[str, ...]) -> np.ndarray:
    """A (regions, networks) matrix of which region belongs to which network."""
    return np.array([[name[:-2] in members.split() for members in NETWORKS.values()] for name in names])


def _healthy_covariance(names: tuple[str, ...], n_subjects: int, rng: np.random.Generator) -> np.ndarray:
    """Networks of each person's own strength, mirrored regions, a global signal, and private noise."""
    membership = network_membership(names)
    loadings = membership * (0.6 + 0.06 * rng.standard_normal((n_subjects, len(names), 1)))
    mirrored = np.kron(np.eye(len(names) // 2), np.ones((2, 2)))
    # Private noise exceeds COUPLING, which keeps every altered matrix positive definite.
    return loadings @ loadings.mT + 0.2 * mirrored + 0.06 + (COUPLING + 0.05) * np.eye(len(names))


def _personal_details(y: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    """As in real cohorts, cases are more often boys and score a little lower on IQ."""
    return pd.DataFrame(
        {
            "sex": np.where(rng.random(len(y)) < np.where(y, 0.75, 0.5), "M", "F"),
            "age": rng.uniform(8, 16, len(y)).round(1),
            "iq": rng.normal(np.where(y, 105, 112), 13).round(),
            "site": rng.choice(["North", "South"], len(y)),
        }
    )
