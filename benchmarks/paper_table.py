"""Table 3 of the T-SVM paper, as published beside as measured under its own protocol.

Du, Shao and Zhang (2020), Chinese Journal of Engineering 42(4), doi 10.13374/j.issn2095-9389.2019.09.12.007.
"""

import argparse

import numpy as np

from benchmarks.common import DATA, print_row
from mosvm_core.datasets import Dataset, DataSpec, load_dataset
from mosvm_core.evaluation import Plan, validate
from mosvm_core.selection.procedure import Procedure
from mosvm_core.selection.settings import Settings

SITES = {
    "KKI": ("KKI",),
    "NYU": ("NYU",),
    "Peking-1": ("Peking_1",),
    "Peking-2": ("Peking_2",),
    "Peking-joint": ("Peking_1", "Peking_2", "Peking_3"),
}
METHODS = {"l1svm": "L1-SVM", "l2svm": "L2-SVM", "bsvm": "B-SVM", "rf": "RF", "elm": "ELM", "tsvm": "T-SVM"}
# Accuracy and g-mean, in the order of METHODS. The paper's last row is MNIST.
_PRINTED = {
    "KKI": ".635/.421 .634/.515 .732/.527 .725/.530 .696/.622 .753/.606",
    "NYU": ".545/.543 .556/.542 .643/.624 .608/.610 .588/.594 .703/.698",
    "Peking-1": ".725/.683 .714/.664 .801/.677 .770/.688 .677/.647 .813/.711",
    "Peking-2": ".636/.637 .665/.683 .807/.776 .635/.649 .564/.601 .845/.851",
    "Peking-joint": ".630/.615 .624/.611 .742/.764 .665/.686 .625/.613 .751/.743",
    "digits": ".977/.783 .978/.797 .979/.800 .975/.790 .969/.000 .984/.849",
}
PUBLISHED = {
    name: [tuple(map(float, cell.split("/"))) for cell in row.split()] for name, row in _PRINTED.items()
}


def adhd_set(name: str, covariates: tuple[str, ...] = ()) -> Dataset:
    folder = DATA / "adhd200"
    spec = DataSpec(
        str(folder / "series"),
        participants=str(folder / "participants.tsv"),
        label="diagnosis",
        positive=("ADHD",),
        where=(("site", SITES[name]),),
        covariates=covariates,
    )
    return load_dataset(spec)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    plan = Plan(
        tuple(METHODS),
        "splits",
        procedure=Procedure.recommended(Settings().as_published()),
        seed=options.seed,
    )

    print("Accuracy / g-mean on the test rows, mean of ten 6:2:2 splits.\n")
    print_row("set", "", *METHODS.values(), "T-SVM's g-mean on validation rows")
    print_row(*["---"] * (len(METHODS) + 3))
    measured, guides = {}, {}
    for name, published in PUBLISHED.items():
        dataset = adhd_set(name) if name in SITES else load_dataset(name)
        validation = validate(dataset, plan, jobs=options.jobs, resume=False)
        results = [validation.method(method) for method in METHODS]
        if failures := [result.failure for result in results if result.n_failed]:
            raise SystemExit(failures[0])
        measured[name] = [(one.metrics["accuracy"].value, one.metrics["g_mean"].value) for one in results]
        guides[name] = results[-1].selection_g_mean
        _print_pair(name, published, measured[name], guides[name])
    means = (np.mean([table[name] for name in SITES], axis=0) for table in (PUBLISHED, measured, guides))
    _print_pair("mean of the five", *means)


def _print_pair(name: str, published: list, measured: list, guide: float) -> None:
    def cells(pairs: list, digits: int) -> list[str]:
        return [f"{accuracy:.{digits}f} / {g_mean:.{digits}f}" for accuracy, g_mean in pairs]

    print_row(name, "published" if name != "digits" else "published (MNIST)", *cells(published, 3), "")
    print_row("", "measured", *cells(measured, 2), f"{guide:.2f}")


if __name__ == "__main__":
    main()
