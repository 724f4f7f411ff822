"""From simulated NIfTI files, through the learned atlas, to Di-LSTM beside the clicked point."""

import pytest
from playwright.sync_api import expect

from mosvm_core.datasets.catalog.simulated_images import write_simulated_images
from tests.browser.driving import Server, clear_points, go_to, settle

pytestmark = pytest.mark.browser


def imported_jax(server):
    return any(line.endswith(" jax") for line in server.log.read_text().splitlines())


def test_from_scans_to_di_lstm_beside_the_clicked_point(page, tmp_path):
    folder = write_simulated_images(tmp_path / "scans", n_subjects=30, n_volumes=60)
    (folder / "atlas.nii.gz").unlink()  # so the atlas has to be learned
    # With this setting Python logs every module that the server imports.
    with Server(tmp_path / "server", env={"PYTHONPROFILEIMPORTTIME": "1"}) as server:
        page.goto(f"{server.url}/Data")
        settle(page)
        page.get_by_text("Folder or file", exact=True).click()
        page.get_by_label("Folder, table or zip").fill(str(folder))
        page.get_by_role("button", name="Read", exact=True).click()
        sidebar = page.get_by_test_id("stSidebar")
        expect(sidebar).to_contain_text("scans (simulated)")

        go_to(page, "Front")
        [(point, pixel)] = clear_points(page, 1)
        page.mouse.click(*pixel)
        expect(sidebar).to_contain_text(f"Choice: Point {point}")
        for title in ("Learn", "Decide", "Validate", "Compare"):
            go_to(page, title)
        ranking = page.locator(".st-key-ranking")
        expect(ranking).to_contain_text("Random forest")
        assert not imported_jax(server)

        page.get_by_role("button", name="Add the networks").click()
        expect(page.locator(".st-key-live_losses")).to_contain_text("Di-LSTM")
        settle(page)
        assert imported_jax(server)
        for title in ("Your choice", "Di-LSTM", "Di-DNN", "SC-CNN-Attention"):
            expect(ranking).to_contain_text(title)
        expect(page.locator(".st-key-losses")).to_contain_text("Di-LSTM")
        expect(sidebar).to_contain_text(f"Choice: Point {point}")
