"""What a validation says, in plain text: the page, the command and the report all show these."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mosvm_core.evaluation.validation.description import FEW_SITES
from mosvm_core.evaluation.validation.plan import BASELINE
from mosvm_core.evaluation.validation.record import Difference, Subgroup, Validation
from mosvm_core.statistics.estimates import SIGNIFICANCE, Estimate
from mosvm_core.statistics.held_out import NEVER_HELD_OUT, HeldOut
from mosvm_core.statistics.metrics import METRIC_NAMES, Metrics
from mosvm_core.wording import counted

SITES_CAPTION = (
    "Each site (cases | controls), scored by what was learned at the others. These 95% intervals are for "
    "people at that site, not for a new site."
)
STILL_RISING = 0.03  # the gain in g-mean over the learning curve's second half that is worth a mention

Tone = Literal["good", "warning", "neutral", "absent"]
_Reply = tuple[str, Tone, str]  # an Answer's verdict, tone and sentence


@dataclass(frozen=True)
class Answer:
    key: str  # names its figure in plots.validation
    question: str
    verdict: str  # a few words
    tone: Tone  # "absent": there is no result, and so no figure
    sentence: str


def answers(validation: Validation) -> tuple[Answer, ...]:
    """The six questions that a validation answers, in order.

    Parameters
    ----------
    validation : Validation

    Returns
    -------
    tuple of Answer
        Each has a `question`, a `verdict` of a few words, and a `sentence` with the figures.

    Examples
    --------
    >>> from mosvm_core.datasets import load_dataset
    >>> from mosvm_core.evaluation import Plan, validate
    >>> found = answers(validate(load_dataset("breast-cancer"), Plan(("majority",)), jobs=1, resume=False))
    >>> found[1].question, found[1].verdict
    ('Better than chance?', 'Not established')
    """
    askers = (_performance, _chance, _rivals, _covariates, _subgroups, _learning)
    asked = zip(questions_for(validation.data_kind).items(), askers, strict=True)
    return tuple(Answer(key, question, *ask(validation)) for (key, question), ask in asked)


def questions_for(data_kind: str) -> dict[str, str]:
    return {
        "performance": "How good on new people?",
        "chance": "Better than chance?",
        "rivals": "Better than the rivals?",
        "covariates": "Better than demographics?" if data_kind == "table" else "Better than no scan at all?",
        "subgroups": "For whom does it fail?",
        "learning": "Would more people help?",
    }


def caution(validation: Validation) -> str:
    """A warning for anyone about to use the classifier, or "" where it beat chance and the covariates."""
    lead, baseline = validation.lead, _baseline_difference(validation)
    unbeaten = []
    if not _beats_chance(validation):
        unbeaten.append("chance")
    if baseline and standing(baseline) != "better":
        unbeaten.append(f"{_covariate_words(validation.covariates)} alone")
    if not unbeaten:
        return ""
    return (
        f"In validation, {lead.title} was not shown to do better than {', or than '.join(unbeaten)}: its "
        f"g-mean on unseen people was {lead.metrics['g_mean'].in_words()}.{_few_sites(validation)}"
    )


def standing(difference: Difference) -> Literal["better", "worse", "level"]:
    """Of the method on trial, against this rival."""
    if difference.p_value > SIGNIFICANCE:
        return "level"
    return "better" if difference.g_mean.value > 0 else "worse"


def p_words(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.{3 if p_value < 0.1 else 2}f}"


def subgroup_name(subgroup: Subgroup) -> str:
    return f"{subgroup.factor} {subgroup.level}"


def summary_rows(validation: Validation) -> list[dict[str, str]]:
    """One row of text a method, for a table."""
    return [
        {"Method": method.title, **_cells(method.metrics), "Seconds": f"{method.seconds:.1f}"}
        for method in validation.methods
    ]


def site_rows(validation: Validation) -> list[dict[str, str]]:
    """The same for each site that was left out, under any other protocol none."""
    rows = (
        {"Site": f"{at.site} ({at.cases:,} | {at.controls:,})", "Method": method.title, **_cells(at.metrics)}
        for method in validation.methods
        for at in method.sites
    )
    return sorted(rows, key=lambda row: row["Site"])


def _cells(metrics: dict[str, Estimate]) -> dict[str, str]:
    return {
        METRIC_NAMES[name]: "–" if np.isnan(one.value) else f"{one.value:.2f} ({one.low:.2f}–{one.high:.2f})"
        for name, one in metrics.items()
    }


def _few_sites(validation: Validation) -> str:
    """The reason for a wide interval, to follow its sentence."""
    sites = validation.fold[0]
    if validation.plan.protocol != "sites" or (n := HeldOut(validation.y, sites).fewest(sites)) > FEW_SITES:
        return ""
    return f" With cases or controls at only {counted(n, 'site')}, too little is known of how sites differ."


def _performance(validation: Validation) -> _Reply:
    lead = validation.lead
    g_mean, found, cleared = (lead.metrics[name] for name in ("g_mean", "sensitivity", "specificity"))
    sentence = (
        f"Expect {lead.title} to reach a g-mean of {g_mean.in_words()}, finding {found.value:.0%} of "
        f"cases and clearing {cleared.value:.0%} of controls."
    )
    if not np.isnan(excess := lead.selection_g_mean - g_mean.value):
        how = f"overstated that by {excess:.2f}" if excess >= 0.005 else "did not overstate that"
        sentence += f" The validation score that guided its choice, {lead.selection_g_mean:.2f}, {how}."
    sentence += _few_sites(validation)
    return f"g-mean {g_mean.value:.2f}", "neutral", sentence


def _beats_chance(validation: Validation) -> bool:
    """By the permutation test; without one that could say yes, by the AUC's interval."""
    test = validation.lead.chance
    if test and test.least_p_value <= SIGNIFICANCE:
        return test.p_value <= SIGNIFICANCE
    return validation.lead.metrics["auc"].low > 0.5


def _chance(validation: Validation) -> _Reply:
    test, wanted = validation.lead.chance, validation.plan.permutations
    unallowed = list(validation.covariates)
    if test:
        done, yes, doubt = len(test.shuffled), f"Yes, {p_words(test.p_value)}", ""
        within = "site" in unallowed or validation.plan.protocol == "sites"
        unallowed = [name for name in unallowed if name != "site"]
        sentence = (
            f"On one fresh round of folds, the real labels gave a g-mean of {test.observed:.2f}. With the "
            f"labels shuffled{' within sites' * within}, the whole procedure averaged "
            f"{test.shuffled.mean():.2f} and did as well in {test.n_as_good} of {counted(done, 'run')} "
            f"({p_words(test.p_value)})."
        )
        if done < wanted:
            return "Not yet known", "neutral", f"{sentence} {wanted - done} are to come."
        if test.least_p_value > SIGNIFICANCE:
            return "Too few shuffles", "neutral", f"{sentence} A yes takes at least 19."
    elif wanted:
        return "Not yet known", "absent", "The shuffles have not finished."
    else:
        auc, doubt = validation.lead.metrics["auc"], _few_sites(validation)
        yes, sentence = f"Yes, AUC {auc.value:.2f}", f"Its AUC is {auc.in_words()}, where chance gives 0.5."
    if not _beats_chance(validation):
        return "Not established", "warning", f"{sentence} That could be luck.{doubt}"
    baseline = _baseline_difference(validation)
    if (names := _covariate_words(unallowed)) and baseline and standing(baseline) != "better":
        sentence += f" This test does not allow for {names}, which may be what it has learned."
    return yes, "good", sentence


def _rivals(validation: Validation) -> _Reply:
    lead = validation.lead
    titles = {method.name: method.title for method in validation.methods}
    sides: dict[str, list[str]] = {"worse": [], "better": [], "level": []}
    for difference in validation.differences:
        if difference.rival != BASELINE:
            figures = f"{difference.g_mean.value:+z.2f}, {p_words(difference.p_value)}".replace("-", "−")
            sides[standing(difference)].append(f"{titles[difference.rival]} ({figures})")
    verbs = {"worse": "did worse than", "better": "did better than", "level": "cannot be told apart from"}
    clauses = [f"{verbs[side]} {_joined(names)}" for side, names in sides.items() if names]
    if n_training := len(validation.plan.methods) - len(validation.methods):
        so_far = f"So far, {lead.title} {'; it '.join(clauses)}. " if clauses else ""
        sentence = f"{so_far}{counted(n_training, 'network')} must still train."
        return "Not yet known", "neutral" if clauses else "absent", sentence
    if not clauses:
        return "Not compared", "absent", "No rival ran in every fold beside it."
    sentence = (
        f"In g-mean on the same folds, {lead.title} {'; it '.join(clauses)}. The p-values allow for "
        "overlapping training sets and for the number of comparisons."
    )
    if sides["worse"]:
        return f"Behind {counted(len(sides['worse']), 'rival')}", "warning", sentence
    if not sides["better"]:
        return "Cannot be told apart", "neutral", sentence + _few_sites(validation)
    verdict = (
        f"Ahead of {len(sides['better'])} of {sum(map(len, sides.values()))}" if sides["level"] else "Yes"
    )
    return verdict, "good", sentence


def _baseline_difference(validation: Validation) -> Difference | None:
    return next((difference for difference in validation.differences if difference.rival == BASELINE), None)


def _covariate_words(names: Iterable[str]) -> str:
    return _joined(["IQ" if name == "iq" else name for name in names])


def _covariates(validation: Validation) -> _Reply:
    scanned = validation.data_kind != "table"
    baseline, difference = validation.method(BASELINE), _baseline_difference(validation)
    if baseline is None:
        why = "The data has no sex, age, IQ or site."
        if validation.plan.protocol == "sites":
            why = "The data has no sex, age or IQ, and a site's name says nothing about a new site."
        return "No baseline", "absent", why
    if difference is None:
        why = "That baseline is itself on trial." if baseline is validation.lead else "One of the two failed."
        return "Not compared", "absent", why
    lead, source = validation.lead, "the scans" if scanned else "the other columns"
    outcomes: dict[str, tuple[str, Tone, str]] = {
        "better": ("Yes", "good", f"so {source} add something"),
        "level": ("Not established", "warning", f"so {source} have not been shown to add anything"),
        "worse": ("No, worse", "warning", f"so it is better to do without {source}"),
    }
    verdict, tone, moral = outcomes[standing(difference)]
    covariates = _covariate_words(validation.covariates)
    sentence = (
        f"From {covariates} alone the g-mean is {baseline.metrics['g_mean'].value:.2f}, "
        f"against {lead.metrics['g_mean'].value:.2f} for {lead.title}. The difference is "
        f"{difference.g_mean.in_words('+z.2f')}, {p_words(difference.p_value)}"
        f"{' after correcting for the other comparisons' * (len(validation.differences) > 1)}, {moral}."
    )
    sentence += _few_sites(validation) if standing(difference) == "level" else ""
    return verdict, tone, sentence


def _subgroups(validation: Validation) -> _Reply:
    metrics = validation.lead.metrics
    y = validation.y[(validation.fold != NEVER_HELD_OUT).any(axis=0)]
    sides = {"sensitivity": int(y.sum()), "specificity": int((~y).sum())}
    found, cleared = (round(n * metrics[name].value) for name, n in sides.items())
    average = Metrics(found, sides["sensitivity"] - found, sides["specificity"] - cleared, cleared, np.nan)
    overall = f"Overall, on average, it {average.tally}."
    compared = [group for group in validation.subgroups if not np.isnan(group.rate_of_others)]
    if not compared:
        sentence = f"{overall} The data has no sex, age or site to break that down by."
        return "No subgroups", "absent", sentence

    def account(group: Subgroup) -> str:
        verb, noun = ("found", "case") if group.cases else ("cleared", "control")
        return (
            f"for {subgroup_name(group)} it {verb} {group.rate.value:.0%} of {counted(group.n, noun)}, "
            f"against {group.rate_of_others:.0%} of the rest"
        )

    weak = sorted((group for group in compared if group.p_value <= SIGNIFICANCE), key=lambda g: g.p_value)
    if weak:
        accounts = "; ".join(f"{account(group)} ({p_words(group.p_value)})" for group in weak[:3])
        verdict = f"Uneven by {_joined(list(dict.fromkeys(group.factor for group in weak)))}"
        return verdict, "warning", f"It is uneven: {accounts}. {overall}"
    weakest = min(compared, key=lambda group: group.rate.high - group.rate_of_others)
    sentence = (
        f"No subgroup did worse than luck would explain, though small counts can hide a gap. The nearest: "
        f"{account(weakest)}. {overall}"
    )
    return "No clear gap", "neutral", sentence


def _learning(validation: Validation) -> _Reply:
    curve = validation.lead.curve
    if len(curve) < 2:
        if validation.plan.learning_curve and not validation.complete:
            return "Not yet known", "absent", "The learning curve has not finished."
        return "Not measured", "absent", "No learning curve was drawn."
    half, full = curve[max(len(curve) - 3, 0)], curve[-1]
    rising = full.g_mean.value - half.g_mean.value >= STILL_RISING
    sentence = (
        f"From {half.n_train:,} to {full.n_train:,} training rows, the g-mean went from "
        f"{half.g_mean.value:.2f} to {full.g_mean.value:.2f}. "
        + ("More data may well raise it." if rising else "More of the same data may not raise it much.")
        + " This is a reading of the curve, not a test."
    )
    return "Perhaps" if rising else "No clear rise", "neutral", sentence


def _joined(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
