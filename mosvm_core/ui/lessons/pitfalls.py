"""How to fool yourself, on pure noise."""

from dataclasses import dataclass

import streamlit as st

from mosvm_core.lessons import pitfalls
from mosvm_core.plots.lessons.tallies import pitfall_figure
from mosvm_core.ui.lessons.controls import in_url, introduce, show_picture, suggest


@dataclass(frozen=True)
class Pitfall:
    study: pitfalls.Study
    mistake: str
    remedy: str
    slider: str
    key: str
    amounts: tuple[int, ...]  # the first is harmless, and the last is the default


PITFALLS = {
    "Best of 200": Pitfall(
        pitfalls.best_of_many,
        "Score every point of a front on 12 validation people, pick the best, and report that score.",
        "Choose on more people, as Best point does by cross-validation. Even that flatters a little, so "
        "report rows that had no part in the choice: Compare's test rows, or Validate.",
        "Points tried",
        "tried",
        (1, 3, 10, 50, 200),
    ),
    "Select, then split": Pitfall(
        pitfalls.selecting_first,
        "Keep the 10 features that best separate all 60 people, and only then hold 20 people out.",
        "Learn everything, features included, from the training rows alone.",
        "Features to choose from",
        "features",
        (10, 100, 1_000, 4_005),
    ),
    "Split by crop": Pitfall(
        pitfalls.splitting_by_crop,
        "Cut 30 people's recordings into crops, and split the crops. The classifier learns who is who.",
        "Keep each person, family or run on one side of every split.",
        "Crops of each person",
        "crops",
        (1, 2, 4, 10),
    ),
    "Site confound": Pitfall(
        pitfalls.site_confound,
        "Scan most cases at a clinic and most controls elsewhere. The classifier learns the scanner.",
        "Recruit both classes at each site, and compare with what site alone predicts.",
        "Cases at the clinic, and controls elsewhere (%)",
        "clinic",
        (50, 60, 70, 80, 90),
    ),
}


def show() -> None:
    introduce(
        "How to fool yourself",
        "No feature in these studies has anything to do with the illness, so **no classifier can beat a "
        "coin**. Each makes one common mistake, and reports a result anyway.",
    )
    choice, picture, right = st.columns([2.6, 7.4, 3.4])
    pitfall = PITFALLS[choice.radio("Mistake", list(PITFALLS), **in_url("mistake"))]
    draw = choice.number_input("Draw of noise", 1, 999, **in_url("noise"))
    with right:
        st.markdown(f"**The mistake.** {pitfall.mistake}")
        amount = st.select_slider(pitfall.slider, pitfall.amounts, pitfall.amounts[-1], **in_url(pitfall.key))
        st.markdown(f"**The remedy.** {pitfall.remedy}")
        suggest(f"Slide down to {pitfall.amounts[0]}, where the mistake is harmless. Then try another draw.")
    with picture:
        studies = pitfalls.repeat_study(pitfall.study, amount, draw)
        reported, true = studies.mean(axis=0)
        st.subheader(f"On average: {reported:.2f} reported, {true:.2f} on new people", anchor=False)
        show_picture(
            pitfall_figure(studies), "lesson_pitfall", "Each study's reported g-mean, and that on new people"
        )
