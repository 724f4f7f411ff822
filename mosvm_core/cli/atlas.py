"""mosvm atlas"""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mosvm_core.cli.common import print_json, print_table, progress_line, say
from mosvm_core.cli.study_options import Request, study_options
from mosvm_core.errors import InputError

if TYPE_CHECKING:
    from mosvm_core.evaluation.atlases import AtlasComparison


@click.command()
@click.option(
    "--maps",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.nii.gz",
    help="Learn an atlas from the training subjects, and save its maps.",
)
@click.option(
    "--compare",
    metavar="ATLAS[,...]",
    help="Any of learned, aal, msdl, smith and atlas files.  [default without --maps: those at hand]",
)
@click.option("--method", default="tsvm", show_default=True, help="The method that --compare trains.")
@study_options
def command(request: Request, as_json: bool, maps: Path | None, compare: str | None, method: str) -> None:
    """Compare atlases on one split of NIfTI images, or export the learned one."""
    from mosvm_core.datasets.images import atlases_at_hand
    from mosvm_core.datasets.nifti import is_nifti
    from mosvm_core.progress import portion
    from mosvm_core.storage import atomic_path

    if maps and not (is_nifti(maps) and maps.parent.is_dir()):
        raise InputError(f"--maps must end in .nii or .nii.gz, in a folder that exists; got {maps}.")
    result: dict[str, Any] = {}
    comparison = None
    with progress_line() as progress:
        study, problem = request.open(portion(progress, 0, 0.3), solved=False)
        if maps:
            if problem.dataset.kind != "scans":
                raise InputError("--maps needs NIfTI images with one scan a subject, and --atlas learned.")
            atlas = problem.features(portion(progress, 0.3, 0.5)).encoder.atlas
            assert atlas
            with atomic_path(maps) as draft:
                atlas.image().to_filename(draft)
            result = {"maps": str(maps), "n_maps": len(atlas.maps), "n_train": len(problem.train)}
        if compare or not maps:
            from mosvm_core.evaluation.atlases import compare_atlases

            names = [name.strip() for name in compare.split(",")] if compare else atlases_at_hand(study.data)
            comparison = compare_atlases(
                study.data, problem, filter(None, names), method, portion(progress, 0.5, 1)
            )
    request.save(study)
    if as_json:
        print_json(
            {"simulated": study.summary.simulated} | result | (_as_json(comparison) if comparison else {})
        )
        return
    say(study.summary.title)
    if maps:
        say(f"Wrote {result['n_maps']} maps, learned from {result['n_train']} training subjects, to {maps}.")
    if comparison:
        _print(comparison)


def _as_json(comparison: "AtlasComparison") -> dict[str, Any]:
    atlases = [
        {
            "atlas": trial.atlas,
            "n_regions": trial.n_regions,
            "interval": [trial.g_mean.low, trial.g_mean.high],
        }
        | asdict(trial.metrics)
        | trial.metrics.rates()
        for trial in comparison.trials
    ]
    return {"atlases": atlases, "skipped": comparison.skipped, "caution": comparison.caption}


def _print(comparison: "AtlasComparison") -> None:
    print_table(
        ["atlas", "regions", "g-mean", "from", "to", "sensitivity", "specificity", "AUC"],
        [
            [
                trial.atlas,
                trial.n_regions,
                *(trial.g_mean.value, trial.g_mean.low, trial.g_mean.high),
                *(trial.metrics.sensitivity, trial.metrics.specificity, trial.metrics.auc),
            ]
            for trial in comparison.trials
        ],
    )
    say("", comparison.caption, *(f"{name} was skipped. {why}" for name, why in comparison.skipped.items()))
