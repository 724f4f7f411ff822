"""Validating a study's own procedure: its features, its settings and its way of choosing."""

from dataclasses import replace

from mosvm_core.evaluation.comparison import CHOICE
from mosvm_core.evaluation.validation.plan import Plan, Rule
from mosvm_core.evaluation.validation.record import Validation
from mosvm_core.study.record import Study
from mosvm_core.study.workflow import record_look


def rule_of(study: Study) -> Rule:
    """The rule that gave the study's choice. A click has none, so its place on the front stands in."""
    rule = Rule(n_points=study.settings.n_points, max_norm=study.settings.max_norm)
    choice, front = study.choice, study.front
    if choice is None or front is None or choice == study.recommended:
        return rule
    if choice.rule == "needs":
        return replace(rule, kind="needs", needs=study.needs)
    if choice.rule == "validation":
        return replace(rule, kind="validation")
    place = choice.shares @ front.objectives[list(choice.points)] / front.scale
    return replace(rule, kind="place", place=tuple(place.tolist()))


def plan_for(study: Study, plan: Plan) -> Plan:
    """`plan`, with the study's features, seed and rule, so that what is judged is what would be exported."""
    settings = study.settings
    return replace(
        plan,
        features=settings.features,
        published=settings.published,
        seed=settings.seed,
        rule=rule_of(study),
    )


def judges_choice(study: Study) -> bool:
    """Whether the study's validation is of the procedure that gave its present choice."""
    plan = study.validation.plan if study.validation else None
    return plan is not None and plan.methods[0] == CHOICE and plan == plan_for(study, plan)


def keep(study: Study, validation: Validation) -> Study:
    """Store a validation. It scores every row, so it is a look; more of the same run is not another."""
    what = f"{', '.join(validation.plan.methods)}. {validation.procedure}"
    earlier = study.validation
    if earlier is None or earlier.plan != validation.plan:
        study = record_look(study, "Validate", what)
    return replace(study, validation=validation)
