import pytest
from streamlit.testing.v1 import AppTest

from mosvm_core.storage import APP_ROOT
from mosvm_core.ui.lessons.nbi import STEPS
from mosvm_core.ui.lessons.pitfalls import PITFALLS

EXTREMES = [{"ill": "2", "overlap": "90"}, {"ill": "50", "overlap": "0"}]
LINKS = [
    *({"lesson": name} | toy for name in ("Accuracy", "Objectives", "Weights", "Rivals") for toy in EXTREMES),
    *({"lesson": "Rivals", "rival": "Ensemble"} | toy for toy in EXTREMES),
    *({"lesson": "Objectives", "point": point} for point in ("0", "1", "119", "9999", "x")),
    *({"lesson": "NBI", "step": step, "mix": "80"} for step in STEPS),
    *({"lesson": "Pitfalls", "mistake": name} for name in PITFALLS),
    {"lesson": "Needs", "cases": "6", "find": "95", "sure": "99"},
    {"lesson": "Needs", "cases": "400", "find": "70", "sure": "50"},
    {"lesson": "Needs", "cases": "0", "find": "100", "sure": "x"},
]


def opened(**parameters):
    app = AppTest.from_file(APP_ROOT / "app.py", default_timeout=120).switch_page("pages/6_Learn.py")
    app.query_params.update(parameters)
    return app.run()


@pytest.mark.parametrize("link", LINKS, ids=lambda link: " ".join(link.values()))
def test_every_link_opens_its_lesson(link):
    app = opened(**link)
    assert not app.exception and not app.error
    assert app.session_state["lesson"] == link["lesson"]
    assert "Try it" in app.info[0].value


def test_the_front_is_introduced_by_name_and_without_symbols():
    [idea] = [text.value for text in opened(lesson="Objectives").markdown if "Pareto front" in text.value]
    assert not set(idea) & set("‖Σξ")
    assert "not a count of people" in idea and "missed" not in idea and "false alarm" not in idea


def test_the_lesson_on_needs_follows_its_link_and_quotes_the_promise():
    def words(**link):
        return " ".join(text.value for text in opened(lesson="Needs", **link).markdown)

    assert all(part in words() for part in ("simulated", "11 of 12", "It takes 22 held-out cases"))
    kept = words(cases="50", find="80", sure="95")
    assert "40 of 50" in kept and "says:** With 95% confidence, it finds at least 80% of cases" in kept


def test_the_lessons_need_no_cache_folder(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("MOSVM_CACHE", str(tmp_path / "file" / "cache"))
    for lesson in ("Accuracy", "Objectives", "NBI", "Weights", "Rivals", "Pitfalls", "Needs"):
        app = opened(lesson=lesson)
        assert not app.exception and not app.error


def test_a_study_token_never_stays_in_a_lessons_address():
    assert "study" not in opened(study="secret").query_params


def test_a_new_toy_set_forgets_the_chosen_point():
    app = opened(lesson="Objectives", point="40")
    assert app.number_input("point").value == 40
    assert app.slider("overlap").set_value(30).run().number_input("point").value is None
