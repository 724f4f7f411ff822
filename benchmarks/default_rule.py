"""The default T-SVM on held-out people: g-mean over 5 folds × 3 repeats, averaged over some seeds."""

import argparse
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from benchmarks.common import DATA, print_row
from benchmarks.paper_table import SITES, adhd_set
from mosvm_core.datasets import Dataset, DataSpec, load_dataset
from mosvm_core.evaluation import Plan, validate
from mosvm_core.selection.procedure import Procedure
from mosvm_core.selection.settings import Settings

PERSONAL = ("sex", "age", "iq")
LINEAR = ("tsvm", "l1svm", "l2svm")

Judge = Callable[[Dataset, Plan], list[float]]


def imaging(judge: Judge) -> None:
    cni = DATA / "cni2019"
    cohorts = {name: adhd_set(name) for name in SITES}
    cohorts["CNI 2019"] = load_dataset(DataSpec(str(cni), label="DX", positive=("ADHD",)))
    published = Plan(("tsvm",), procedure=Procedure.recommended(Settings().as_published()))
    rows = {}
    for name, dataset in cohorts.items():
        personal = dataset.covariates[list(PERSONAL)]
        dataset = replace(dataset, covariates=personal)
        as_published = judge(dataset, published)[0]
        default, l2svm, alone = judge(dataset, Plan(("tsvm", "l2svm", "covariates")))
        both = judge(replace(dataset, predictors=personal), Plan(("tsvm",)))[0]
        rows[name] = [as_published, default, l2svm, both, alone]
    rows["mean of the five"] = np.mean([rows[name] for name in SITES], axis=0)
    order = [*SITES, "mean of the five", "CNI 2019"]
    titles = ["T-SVM as published", "T-SVM, default", "tuned L2-SVM on the default features"]
    titles += ["T-SVM, default, with sex, age and IQ", "sex, age and IQ alone"]
    _print_table(
        "procedure", order, dict(zip(titles, np.transpose([rows[name] for name in order]), strict=True))
    )


def tables(judge: Judge) -> None:
    ctg = DataSpec(str(DATA / "uci" / "fetal_health.csv"), label="fetal_health", positive=("2", "3"))
    specs = {"cardiotocography": ctg, "breast cancer": "breast-cancer", "digits": "digits"}
    rows = {name: judge(load_dataset(spec), Plan(LINEAR)) for name, spec in specs.items()}
    _print_table("table", LINEAR, rows)


def _print_table(corner: str, columns: list | tuple, rows: dict) -> None:
    print_row(corner, *columns)
    print_row(*["---"] * (len(columns) + 1))
    for title, values in rows.items():
        print_row(title, *(f"{value:.3f}" for value in values))
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["imaging", "tables"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[1001, 1002, 1003])
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()

    def judge(dataset: Dataset, plan: Plan) -> list[float]:
        g_means = []
        for seed in options.seeds:
            validation = validate(dataset, replace(plan, seed=seed), jobs=options.jobs, resume=False)
            g_means.append([validation.method(name).metrics["g_mean"].value for name in plan.methods])
        return np.mean(g_means, axis=0).tolist()

    for part in (imaging, tables):
        if options.only in (None, part.__name__):
            part(judge)


if __name__ == "__main__":
    main()
