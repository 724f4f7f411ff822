import numpy as np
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
