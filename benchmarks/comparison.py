"""The Compare page's contest on real data, over several splits, and the papers' own experiments."""

import argparse
from collections import defaultdict

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.common import DATA, print_row, timed
from mosvm_core.datasets import DataSpec
from mosvm_core.evaluation.experiments import family_trials, threshold_trials
from mosvm_core.evaluation.runs import Fits
from mosvm_core.evaluation.standings import standings
from mosvm_core.study import Settings, comparing, workflow

SETS = {
    "peking-joint": DataSpec(
        str(DATA / "adhd200" / "series"),
        str(DATA / "adhd200" / "participants.tsv"),
        "diagnosis",
        ("ADHD",),
        where=(("site", ("Peking_1", "Peking_2", "Peking_3")),),
    ),
    "cardiotocography": DataSpec(str(DATA / "uci" / "fetal_health.csv"), None, "fetal_health", ("2", "3")),
    "liver": DataSpec(str(DATA / "uci" / "bupa.data"), None, "selector", ("1",)),
    "haxby": DataSpec(
        str(DATA / "haxby" / "bold.nii.gz"),
        str(DATA / "haxby" / "attributes_literal.txt"),
        "condition",
        ("face",),
        where=(("condition", ("face", "house")),),
        group="run",
        mask=str(DATA / "haxby" / "mask.nii.gz"),
    ),
}


def contest(spec, settings):
    study, problem = workflow.start_study(spec, settings)
    study = workflow.commit(workflow.solve(study, problem), problem, "Compare")
    return comparing.compare(study, problem).comparison


def contests(name, seeds, published):
    rates, seconds = defaultdict(list), []
    for seed in range(seeds):
        took, comparison = timed(
            lambda seed=seed: contest(SETS[name], Settings(seed).as_published(published))
        )
        seconds.append(took)
        for standing in standings(comparison):
            rates[standing.run.method].append(list(standing.metrics.rates().values()))
    print(f"\n{name}, {'as published' if published else 'default'}: {np.median(seconds):.1f} s a split")
    print_row("method", "g-mean", "accuracy", "sensitivity", "specificity", "AUC")
    for method, values in rates.items():
        print_row(method, *np.mean(values, axis=0))


def experiments(name):
    _, problem = workflow.start_study(SETS[name], Settings().as_published())
    print_row("method", "features", "ms", "validation accuracy")
    for trial in family_trials(problem):
        print_row(trial.title, trial.n_features, 1000 * trial.seconds, trial.metrics.accuracy)
    trials = threshold_trials(Fits(problem))
    best = max(trials, key=lambda trial: trial.metrics.accuracy)
    print_row("", "λ", "members", "validation accuracy")
    for label, trial in (("lowest λ", trials[0]), ("best λ", best), ("highest λ", trials[-1])):
        print_row(label, trial.min_accuracy, trial.members, trial.metrics.accuracy)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    with threadpool_limits(1):
        for name in arguments.sets:
            for published in (False, True):
                contests(name, arguments.seeds, published)
            experiments(name)
