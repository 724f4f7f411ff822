"""Region series in the forms that pipelines write, joined to their participants."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat

from mosvm_core.datasets import DataSpec, load_dataset
from mosvm_core.datasets.cohort.joining import join_files
from mosvm_core.datasets.series.aal import AAL_CODES
from mosvm_core.datasets.tables.table import TypedTable
from mosvm_core.errors import Cancelled, InputError

N = 6


def cohort(n_regions=12, lengths=(30,) * N):
    generator = np.random.default_rng(0)
    return [generator.normal(size=(length, n_regions)).round(4) for length in lengths]


def plain(path, values):
    np.savetxt(path, values, "%.4f")


def afni(path, values, codes=AAL_CODES):
    lines = ["File\tSub-brick\t" + "\t".join(f"Mean_{code}  " for code in codes[: values.shape[1]])]
    lines += [f"rest 1.nii\t{time}[?]\t" + "\t".join(map(str, row)) for time, row in enumerate(values)]
    path.write_text("\n".join(lines))


def cpac(path, values):
    header = "\t".join(f"#{code}" for code in AAL_CODES[: values.shape[1]])
    np.savetxt(path, values, "%.4f", "\t", header=header, comments="")


def named(values):
    return pd.DataFrame(values, columns=[f"area {chr(97 + place)}" for place in range(values.shape[1])])


FORMS = {
    "{:07d}_rois.1D": plain,
    "sfnwmrda{:07d}_session_1_rest_1_TCs.1D": afni,
    "Leuven_1_{:07d}_rois.1D": cpac,
    "ROISignals_Sub_{:03d}.mat": lambda path, values: savemat(
        path, {"ROISignals": values, "other": np.eye(3)}
    ),
    "ROISignals_{}.txt": lambda path, values: np.savetxt(path, values, "%16.7e"),
    "sub-{:02d}/func/sub-{:02d}_task-rest_timeseries.tsv": lambda path, v: named(v).to_csv(
        path, sep="\t", index=False
    ),
    "sub-{:03d}/timeseries.csv": lambda path, values: np.savetxt(path, values.T, "%.4f", ","),
    "{}.npy": np.save,
    "commas{}.txt": lambda path, v: pd.DataFrame(v).to_csv(
        path, sep=" ", decimal=",", header=False, index=False
    ),
    "mac{}.txt": lambda path, values: np.savetxt(path, values, "%.4f", newline="\r"),
    "tabs{}.txt": lambda path, values: np.savetxt(path, values, "%.4f", "\t", "\t\n"),
    "comments{}.1D": lambda path, v: np.savetxt(
        path, v, "%.4f", header='<matrix\n type = "12*x', footer="</matrix>"
    ),
    "totals{}.csv": lambda path, v: path.write_text(named(v).to_csv() + "Total" + ",1.5" * v.shape[1]),
    "sub-{:02d}_task-emotion_motioncorrected.1D": plain,
    "codes{}.csv": lambda path, v: pd.DataFrame(v.T, AAL_CODES[: v.shape[1]]).to_csv(path, header=False),
    "P{:02d}_2023011{}.txt": plain,
    "P{:02d}/2023-01-1{}/rest.netts": lambda path, values: plain(path, values.T),
    "s{}.CSV": lambda path, values: pd.DataFrame(values).to_csv(path),
    "subject {}.csv": lambda path, values: pd.DataFrame(values).to_csv(path, index=False),
    "P{:02d}.csv": lambda path, values: named(values).T.to_csv(path),
    "NYU-{:04d}.csv": lambda path, v: named(v).to_csv(
        path, sep=";", decimal=",", index=False, encoding="utf-16"
    ),
    "{:03d}.csv": lambda path, v: (
        named(v).set_axis(np.arange(len(v)) * 0.72).rename_axis("time").to_csv(path)
    ),
}


@pytest.fixture
def load(tmp_path):
    def load(series=(), pattern="{:03d}.1D", write=plain, ids=range(1, N + 1), labelled=True, **options):
        for number, values in enumerate(series, 1):
            path = tmp_path / pattern.format(number, number)
            path.parent.mkdir(parents=True, exist_ok=True)
            write(path, values)
        table = pd.DataFrame({"participant_id": ids, "dx": (["ADHD", "control"] * N)[: len(ids)]})
        table.assign(score=np.arange(len(ids)), Gender="f")[::-1].to_csv(
            tmp_path / "participants.tsv", sep="\t", index=False
        )
        return load_dataset(DataSpec(str(tmp_path), **options), labelled=labelled)

    return load


def assert_read(dataset, series):
    """The table is in reverse, so a join by order fails here."""
    assert dataset.excluded == ()
    assert list(dataset.y) == [False, True] * (N // 2)
    for read, written in zip(dataset.samples, series[::-1], strict=True):
        np.testing.assert_allclose(read, written, atol=1e-7)


@pytest.mark.parametrize("lengths", [(30,) * N, (30, 31, 30, 40, 30, 25)])
@pytest.mark.parametrize("pattern", FORMS)
def test_every_form_reads_alike(load, pattern, lengths):
    series = cohort(lengths=lengths)
    assert_read(load(series, pattern, FORMS[pattern]), series)


@pytest.mark.parametrize("spelling", ["sub-{:02d}", "{:07d}", "KKI_{}", "{}.0", " {} "])
def test_spellings_of_an_id(load, spelling):
    assert_read(load(cohort(), ids=[spelling.format(number) for number in range(1, N + 1)]), cohort())


def test_ninety_by_116_is_read_as_the_whole_atlas_with_a_warning(load):
    series = cohort(116, (90,) * N)
    dataset = load(series, regions="all")
    assert_read(dataset, series)
    assert "AAL comes in both sizes" in dataset.warnings[0]


def test_adhd200s_unfiltered_files_are_no_further_runs(load):
    load([values[::-1] for values in cohort()], "{0:07d}/snwmrda{0:07d}_session_1_rest_1.1D")
    assert_read(load(cohort(), "{0:07d}/sfnwmrda{0:07d}_session_1_rest_1.1D"), cohort())


def test_a_list_of_regions_is_not_the_participants(load, tmp_path):
    load(cohort())
    (tmp_path / "participants.tsv").rename(tmp_path / "cohort.tsv")
    (tmp_path / "aal_labels.csv").write_text("index,name\n1,a\n2,b\n")
    assert_read(load_dataset(tmp_path), cohort())


def test_the_participants_are_not_read_in_place_of_unreadable_series(load):
    with pytest.raises(InputError, match="holds no region series"):
        load(cohort(), "{}.npz", np.savez)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"files": "."}, "fits (--files|‹files›)"),
        ({"files": "../*"}, "fits (--files|‹files›)"),
        ({"drop_volumes": -20}, "0 or more"),
        ({"participants": "~copy.csv"}, "does not exist"),
    ],
)
def test_odd_options_are_refused(load, options, cause):
    with pytest.raises(InputError, match=cause):
        load(cohort(), **options)


def test_sites_that_reuse_numbers(load, tmp_path):
    ids = [f"{site}_{number}" for site in ("KKI", "NYU") for number in (1, 2, 3)]
    for id, values in zip(ids, cohort(), strict=True):
        site, number = id.split("_")
        (tmp_path / site).mkdir(exist_ok=True)
        plain(tmp_path / site / f"sub-0{number}.1D", values)
    assert_read(load(ids=ids), cohort())


def test_a_number_alone_does_not_join_two_different_names(load, tmp_path):
    plain(tmp_path / "control_7.1D", cohort()[0])
    dataset = load(cohort(), "patient_{}.1D", ids=[f"patient_{number}" for number in range(1, 8)])
    assert {entry.id: entry.reason for entry in dataset.excluded} == {
        "patient_7": "no file has this ID",
        "control_7": "not in the participants table",
    }


def test_an_id_that_fits_two_subjects_takes_neither(load, tmp_path):
    plain(tmp_path / "KKI_001.1D", cohort()[0] + 1)
    dataset = load(cohort(), "NYU_{:03d}.1D")
    assert "1" not in dataset.ids
    assert sum("fits several subjects" in entry.reason for entry in dataset.excluded) == 2


def test_repeated_rows(load):
    dataset = load(cohort(), ids=[1, 2, 3, 4, 5, 6, 1, 3])
    assert sorted(dataset.ids) == ["1", "2", "4", "5", "6"]
    assert "different labels" in dataset.excluded[0].reason


def test_no_match_shows_both_sides(load):
    with pytest.raises(InputError, match=r"'001', '002'.*'f', 'e'"):
        load(cohort(), ids=list("abcdef"))


def test_participants_columns_are_predictors_only_if_asked_for(load):
    assert load(cohort()).predictors.empty
    assert list(load(covariates=("score", "sex")).predictors.columns) == ["score", "Gender"]


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize(
    ("n_regions", "lengths", "kept"),
    [(116, (78,) * N, 90), (116, (200,) * N, 90), (20, (90,) * N, 20), (50, (30, 31, 32, 30, 30, 30), 50)],
)
def test_the_time_axis_is_decided_across_the_cohort(load, n_regions, lengths, kept, transposed):
    series = cohort(n_regions, lengths)
    dataset = load([values.T if transposed else values for values in series], "{}.npy", np.save)
    assert_read(dataset, [values[:, :kept] for values in series])


def test_equal_shapes_say_what_was_assumed_and_can_be_overruled(load):
    assert any("longer axis" in note for note in load(cohort(40)).notes)
    assert_read(load(time_axis="rows"), cohort(40))


def test_regions(load):
    assert load(cohort(116, (130,) * N)).regions.names[-1] == "Temporal_Inf_R"
    assert load(regions="all").n_features == load(atlas="other").n_features == 116
    chosen = load(regions="1-2, Precentral_L,116")
    assert chosen.regions.names == ("Precentral_L", "Precentral_R", "Vermis_10")
    assert np.array_equal(chosen.samples[-1], cohort(116, (130,))[0][:, [0, 1, 115]])
    with pytest.raises(InputError, match="1 to 116; got '1-117'"):
        load(regions="1-117")


def test_a_region_that_afni_omits_shifts_nothing(load, tmp_path):
    series = cohort()
    load(series, write=afni)
    afni(tmp_path / "002.1D", np.delete(series[1], 3, axis=1), AAL_CODES[:3] + AAL_CODES[4:])
    series[1][:, 3] = 0
    dataset = load()
    assert_read(dataset, series)
    assert any("Constant regions in 1 subject" in note for note in dataset.notes)


def test_gaps(load):
    series = cohort()
    series[0][:, 2], series[1][5] = np.nan, np.nan
    assert_read(load(series), [np.nan_to_num(series[0]), np.delete(series[1], 5, axis=0), *series[2:]])


@pytest.mark.parametrize("mark", ".,")
def test_three_decimals_are_never_taken_for_thousands(load, mark):
    def write(path, values):
        options = {"decimal": mark, "na_rep": "#DIV/0!", "float_format": "%.3f"}
        named(values).to_csv(path, sep=";", index=False, **options)

    series = [(500 + values).round(3) for values in cohort()]
    series[0][5] = np.nan
    assert_read(load(series, "{:03d}.csv", write), [np.delete(series[0], 5, axis=0), *series[1:]])


def test_a_title_or_units_are_not_the_names_of_regions(load):
    def titled(path, values):
        path.write_text("Export" + "," * 29 + "\n" + pd.DataFrame(values.T).to_csv(header=False, index=False))

    def with_units(path, values):
        header, body = named(values).to_csv(index=False).split("\n", 1)
        path.write_text(f"{header}\n{','.join(['a.u.'] * 12)}\n{body}")

    assert_read(load(cohort(), "{:03d}.csv", titled), cohort())
    assert load(cohort(), "{:03d}.csv", with_units).regions.names == tuple(named(cohort()[0]))


@pytest.mark.parametrize(
    ("above", "below", "skipped"),
    [
        ("Subject one\n", "", "line 1, 'Subject one'"),
        ("30\n", "", "line 1, '30'"),
        ("a b c d e f g h i j k l\n", "Total" + " 1" * 11, "line 32, 'Total 1 1"),
        ("# a comment\na b c d e f g h i j k l\n", "", None),
        ("".join(f"#{code} " for code in range(12)) + "\n", "", None),
    ],
)
def test_a_skipped_line_is_named(load, above, below, skipped):
    def write(path, values):
        plain(path, values)
        path.write_text(above + path.read_text() + below)

    assert_read(dataset := load(cohort(), write=write), cohort())
    notes = [note for note in dataset.notes if "skipped in 6 files" in note]
    assert [f"006.1D: {skipped}" in note for note in notes] == ([True] if skipped else [])


@pytest.mark.parametrize("separator", [" ", ","])
def test_names_in_a_comment(load, separator):
    def write(path, values):
        np.savetxt(path, values, "%.4f", separator, header="One scan\n" + " ".join("abcdefghijkl"))

    assert_read(dataset := load(cohort(), write=write), cohort())
    assert dataset.regions.names == tuple("abcdefghijkl")


@pytest.mark.parametrize("gap", ["n/a", ""])
def test_empty_regions_at_both_ends_cost_no_volume(load, gap):
    def write(path, values):
        pd.DataFrame(values).to_csv(path, header=False, index=False, na_rep=gap)

    series = cohort(24)
    series[0][:, :10] = series[0][:, -10:-1] = np.nan
    series[0][:, -1] = np.nan if gap else 1
    assert_read(load(series, "{:03d}.csv", write), list(map(np.nan_to_num, series)))


def test_an_empty_last_region_keeps_its_subject(load):
    series = cohort()
    series[0][:, -1] = np.nan
    dataset = load(series, "{:03d}.csv", lambda path, values: named(values).to_csv(path, index=False))
    assert_read(dataset, list(map(np.nan_to_num, series)))


@pytest.mark.parametrize("dress", ["{:.2f} mV", "({:.2f})"])
def test_a_first_region_that_is_no_plain_number_is_not_dropped_as_names(load, dress):
    def with_first(column):
        def write(path, values):
            table = named(values)
            table.insert(0, "Zeit", list(map(dress.format, column)))
            table.to_csv(path, index=False)

        return load(cohort(), "{:03d}.csv", write)

    with pytest.raises(InputError, match=r"line 2 has .*, which is no number"):
        with_first(cohort()[0][:, 0])
    assert_read(with_first(0.72 * np.arange(30)), cohort())


def test_runs_are_standardised_and_joined(load):
    load([values + 100 for values in cohort()], "sub-{:02d}/sub-{:02d}_run-2.1D")
    dataset = load(cohort(), "sub-{:02d}/sub-{:02d}_run-1.1D", drop_volumes=5)
    assert dataset.samples[-1].shape == (50, 12)
    np.testing.assert_allclose(np.corrcoef(dataset.samples[-1].T), np.corrcoef(cohort()[0][5:].T), atol=1e-9)


def test_other_atlases_and_tables_in_a_subjects_folder_are_no_runs(load, tmp_path):
    load(cohort(20), "sub-{:03d}/timeseries_cc200.csv")
    for number in range(1, N + 1):
        (tmp_path / f"sub-{number:03d}/phenotypic.csv").write_text(f"Subj,DX\nsub-{number:03d},ADHD\n")
    assert_read(load(cohort(), "sub-{:03d}/timeseries_aal.csv"), cohort())
    assert_read(load(atlas="cc200"), cohort(20))


def test_dparsf_saves_each_scan_twice_beside_its_correlations(load):
    load(cohort(), "ROISignals_Sub_{:03d}.mat", FORMS["ROISignals_Sub_{:03d}.mat"])
    load([np.corrcoef(values.T) for values in cohort()], "ROICorrelation_Sub_{:03d}.txt")
    assert_read(load(cohort(), "ROISignals_Sub_{:03d}.txt"), cohort())


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda path: path.write_text(""), "empty"),
        (lambda path: path.write_text(path.read_text()[:-20]), "line 30 has 10 values, and others have 12"),
        (lambda path: path.write_text(path.read_text()[:-3] + "x"), "line 30 has '.*x', which is no number"),
        (lambda path: path.write_text("1.5 2.5\n" + path.read_text()), "line 1 has 2 values, and others"),
        (lambda path: path.write_text('"1.5"' + path.read_text().lstrip("-")), "text after a closing one"),
        (lambda path: plain(path, cohort(11)[0]), "30 × 11, and the others have 12 regions"),
        (lambda path: plain(path, cohort()[0][:4]), "4 usable volumes"),
        (lambda path: plain(path, np.zeros((30, 12))), "constant"),
        (lambda path: plain(path, np.corrcoef(cohort()[0].T)), "connectivity matrix"),
    ],
)
def test_a_bad_file_costs_one_subject(load, tmp_path, spoil, reason):
    load(cohort())
    spoil(tmp_path / "003.1D")
    dataset = load()
    assert (len(dataset), dataset.n_features, dataset.excluded[0].id) == (N - 1, 12, "3")
    assert pd.Series([dataset.excluded[0].reason]).str.contains(reason).all()


def test_a_mat_file_that_crashes_scipy_costs_one_subject(load, tmp_path):
    load(cohort(), "{:03d}.mat", lambda path, values: savemat(path, {"x": values}))
    data = bytearray((tmp_path / "003.mat").read_bytes())
    data[176] = 0  # the code for the numbers' type
    (tmp_path / "003.mat").write_bytes(data)
    assert [entry.reason for entry in load().excluded] == ["003.mat: it is damaged, or is no MATLAB file"]


def test_pickles_are_not_opened(load):
    with pytest.raises(InputError, match="Python objects"):
        load(cohort(), "{}.npy", lambda path, values: np.save(path, values.astype(object)))


def test_a_copied_scan_is_pointed_out(load):
    dataset = load(cohort()[:5] + cohort()[:1])
    assert "1 duplicate scan" in dataset.warnings[0]
    assert dataset.groups[0] == dataset.groups[-1]


def test_new_people_need_no_table(tmp_path):
    (tmp_path / "sub-07").mkdir()
    np.savetxt(path := tmp_path / "sub-07/timeseries_aal.csv", cohort(116)[0].T, delimiter=",")
    for source in (tmp_path, path.parent, path):
        dataset = load_dataset(source, labelled=False)
        assert (list(dataset.ids), dataset.samples[0].shape) == (["sub-07"], (30, 90))


def test_folders_as_labels(tmp_path):
    for number, values in enumerate(cohort()):
        (folder := tmp_path / ("patients" if number % 2 else "controls")).mkdir(exist_ok=True)
        plain(folder / f"{number // 2:03d}.1D", values)
    assert list(load_dataset(tmp_path).y) == [False] * 3 + [True] * 3


def test_reading_can_be_cancelled(load, tmp_path):
    def cancel(fraction, step):
        raise Cancelled

    load(cohort())
    with pytest.raises(Cancelled):
        load_dataset(tmp_path, cancel)


@given(
    st.lists(st.integers(1, 10**7), min_size=2, max_size=12, unique=True),
    st.sampled_from(
        ["{}.1D", "{:07d}_rois_cc200.1D", "Peking_1/{:08d}/rest_1/aal116.txt", "sub-{}_ses-1_run-02.tsv"]
    ),
    st.sampled_from(["{}", "sub-{:08d}", "Peking_{}"]),
)
def test_every_file_finds_its_own_id(numbers, file, id):
    table = pd.DataFrame({"id": [id.format(number) for number in numbers]})
    paths = [Path("data", file.format(number)) for number in numbers]
    people, files = join_files(paths, Path("data"), DataSpec(""), False, TypedTable(table))
    assert (list(people.ids), files) == (list(table["id"]), [(path,) for path in paths])


def test_adhd200_as_published(real_data):
    folder = real_data / "adhd200"
    published = str(folder / "phenotypic_as_published.csv")
    dataset = load_dataset(DataSpec(str(folder / "series"), published, "DX", ("1", "2", "3")))
    assert (len(dataset), dataset.y.sum(), len(dataset.excluded)) == (493, 218, 89)
    read = dataset.samples[list(dataset.ids).index("10001")]
    assert np.array_equal(read, np.loadtxt(folder / "series/0010001_rois_aal.1D")[:, :90])


def test_cni2019_needs_no_options(real_data):
    dataset = load_dataset(real_data / "cni2019")
    assert (len(dataset), dataset.y.sum(), list(dataset.covariates.columns)) == (
        200,
        100,
        ["sex", "age", "iq"],
    )
    written = np.loadtxt(real_data / "cni2019/Training/sub-044/timeseries_aal.csv", delimiter=",")
    assert np.array_equal(dataset.samples[0], written[:90].T)
