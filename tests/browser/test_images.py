import nibabel
import pytest
from playwright.sync_api import expect

from tests.browser.driving import settle

pytestmark = pytest.mark.browser


def choose(page, label, option):
    page.get_by_role("combobox", name=label).first.click()
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.type(option)
    page.get_by_role("option", name=option).first.click()
    settle(page)


def unfold(page, title):
    """Open an expander fully: while it grows, its buttons move under the pointer."""
    settle(page)
    page.get_by_text(title).click()
    settle(page)
    page.wait_for_function("![...document.querySelectorAll('details')].some((d) => d.getAnimations().length)")


def test_clean_learn_export_and_compare_atlases(server, page, tmp_path):
    page.goto(f"{server.url}/Data")
    page.get_by_text("The split").wait_for()
    choose(page, "Data set", "Simulated ADHD images")
    unfold(page, "Cleaning, and your own")
    page.get_by_label("Initial volumes to drop").fill("5")
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_text("80 subjects, 90 regions, 115 volumes each")).to_be_visible()
    settle(page)

    choose(page, "Atlas", "Learned from")
    expect(page.get_by_text("Network 20", exact=True)).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the maps").click()
    download.value.save_as(tmp_path / "maps.nii.gz")
    assert nibabel.load(tmp_path / "maps.nii.gz").shape == (13, 15, 11, 20)

    unfold(page, "Compare atlases on this split")
    page.get_by_role("button", name="Compare atlases", exact=True).click()
    for row in ("Learned (20 regions)", "atlas.nii.gz (90 regions)"):
        expect(page.get_by_text(row)).to_be_visible()
    expect(page.get_by_text("Test rows: closed")).to_be_visible()


def test_a_catalog_entry_takes_other_cases(server, page):
    page.goto(f"{server.url}/Data")
    page.get_by_text("The split").wait_for()
    choose(page, "Data set", "Handwritten digits")
    unfold(page, "Label, cases and rows")
    page.locator(".st-key-data_positive input").click()
    page.get_by_role("option", name="3", exact=True).click()
    expect(page.get_by_test_id("stSidebar")).to_contain_text("Cases (3 or 9): 363")


def test_the_catalog_asks_before_it_downloads_and_takes_a_copy_of_adhd200(own_server, page, real_data):
    page.goto(f"{own_server.url}/Data")
    page.get_by_text("The split").wait_for()
    choose(page, "Data set", "Liver disorders")
    expect(page.get_by_role("button", name="Download (under 1 MB)")).to_be_visible()
    expect(page.get_by_text("not a diagnosis")).to_be_visible()
    assert not list(own_server.cache.glob("downloads/*"))

    choose(page, "Data set", "ADHD-200 Peking-2")
    expect(page.get_by_text("free NITRC account")).to_be_visible()
    page.get_by_role("textbox", name="Folder").fill(str(real_data / "adhd200"))
    page.get_by_role("button", name="Use this copy").click()
    expect(page.get_by_text("67 subjects, 90 regions")).to_be_visible()
