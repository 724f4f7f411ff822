import sys

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driving import settle

pytestmark = pytest.mark.browser


def test_uploaded_series_are_joined_and_outlive_a_refresh(page, server, tmp_path):
    for number, series in enumerate(np.random.default_rng(0).normal(size=(12, 30, 6)), 1):
        np.savetxt(tmp_path / f"{number:04d}_rois.1D", series)
    rows = [f"{number};{'ADHD' if number % 3 == 0 else 'control'};{9 + number},5" for number in range(1, 14)]
    (tmp_path / "phenotypes.csv").write_text("\n".join(["ID;Diagnosis;Age", *rows]))

    page.goto(f"{server.url}/Data")
    settle(page)
    page.get_by_role("radio", name="Upload").click()
    page.get_by_test_id("stMain").locator("input[type=file]").set_input_files(sorted(tmp_path.iterdir()))
    read = page.get_by_text("12 subjects, 6 regions, 30 volumes each; 1 left out")
    expect(read).to_be_visible()
    page.reload()
    expect(read).to_be_visible()
    expect(page.get_by_text("17.0 ± 3.9")).to_be_visible()
    expect(page.get_by_text("Mean connectivity by class")).to_be_visible()


def test_a_second_table_replaces_the_first_and_is_offered_as_its_labels(page, server, tmp_path):
    values = np.random.default_rng(0).normal(size=(60, 4))
    people = pd.DataFrame({"id": [f"P{row}" for row in range(60)], "dx": [0, 0, 1] * 20})
    people.join(pd.DataFrame(values[:, :3]).add_prefix("x")).to_csv(tmp_path / "blood.csv", index=False)
    people.assign(z=values[:, 3]).head(45).to_csv(tmp_path / "clinical.csv", index=False)

    page.goto(f"{server.url}/Data")
    settle(page)
    page.get_by_role("radio", name="Upload").click()
    upload = page.get_by_test_id("stMain").locator("input[type=file]")
    upload.set_input_files(tmp_path / "blood.csv")
    expect(page.get_by_text("60 rows, 3 columns; no one left out")).to_be_visible()
    upload.set_input_files(tmp_path / "clinical.csv")
    expect(page.get_by_text("45 rows, 1 column; no one left out")).to_be_visible()
    page.get_by_text("blood.csv, with labels from clinical.csv").click()
    expect(page.get_by_text("45 rows, 3 columns; 15 left out")).to_be_visible()

    (corrected := tmp_path / "corrected").mkdir()
    people.assign(z=values[:, 3]).head(54).to_csv(corrected / "clinical.csv", index=False)
    upload.set_input_files(corrected / "clinical.csv")
    expect(page.get_by_text("54 rows, 1 column; no one left out")).to_be_visible()
    page.get_by_text("blood.csv, with labels from clinical.csv").click()
    expect(page.get_by_text("54 rows, 3 columns; 6 left out")).to_be_visible()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can change a running process's limits")
def test_an_upload_onto_a_full_disk_says_so_loses_nothing_and_can_be_tried_again(page, own_server, tmp_path):
    import resource

    def allow_files_of(size):
        resource.prlimit(own_server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    values = np.column_stack([np.arange(3000) % 2, np.random.default_rng(0).normal(size=(3000, 20))])
    header = ",".join(["label", *(f"x{column}" for column in range(20))])
    np.savetxt(table := tmp_path / "big.csv", values, delimiter=",", header=header, comments="")
    assert table.stat().st_size > 2**20  # which the web server would spool to disk

    page.goto(f"{own_server.url}/Data")
    settle(page)
    allow_files_of(400_000)
    page.get_by_role("radio", name="Upload").click()
    page.get_by_test_id("stMain").locator("input[type=file]").set_input_files(table)
    refusal = page.get_by_text("Cannot save the upload in mosvm's own folder")
    expect(refusal).to_be_visible()
    page.get_by_role("spinbutton", name="Seed").fill("1")
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("stSidebar")).to_contain_text("Seed 1")
    settle(page)
    expect(refusal).to_be_visible()  # the file is still listed, so its refusal must be too
    expect(page.get_by_test_id("stSidebar")).to_contain_text("Simulated ADHD cohort")
    assert not list((own_server.cache / "uploads").iterdir())

    allow_files_of(resource.RLIM_INFINITY)
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_text("3,000 rows, 20 columns")).to_be_visible()
    expect(refusal).to_have_count(0)
