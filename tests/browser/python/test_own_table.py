"""Selecting features from the reader's own file, on chapter 17's page."""

import numpy as np
import openpyxl
from playwright.sync_api import expect

import mlrefined_lib as ml
from benchmarks.reader import finish, press
from mlrefined_book.select_command import select

MARKUP = "<img src=x onerror=alert(1)>"


def write_workbook(file):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 4))
    y = 3 * X[:, 0] - 2 * X[:, 2] + rng.normal(size=80)
    book = openpyxl.Workbook()
    book.active.append([MARKUP, "b", "größe", "d", "the bill", "y"])
    for row in np.column_stack([X, 2 * y, y]).round(3).tolist():
        book.active.append(row)
    book.save(file)


def downloaded(page, label, file):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    started.value.save_as(file)
    return file


def test_it_gives_the_commands_selection_and_sends_the_file_nowhere(open_page, tmp_path):
    write_workbook(file := tmp_path / "mine.xlsx")
    page = open_page("17_own_data")
    form, report, sent = page.locator(".py-form"), page.locator(".py-report"), []
    form.get_by_role("button", name="Select features").click()
    expect(form.get_by_role("status")).to_contain_text("Choose a file")
    form.get_by_label("Table").set_input_files(file)
    assert f"6 columns: {MARKUP}, b" in finish(form)

    page.context.on("request", lambda request: sent.append(request.url))
    form.get_by_label("Column to predict").fill("y")
    assert press(form).startswith("Done")
    expect(report.locator(".mlr-warning")).to_contain_text("the bill")
    report.get_by_role("button", name='Select again with --drop="the bill"').click()
    assert finish(form).startswith("Done")
    assert sent == [] and report.locator("img, .mlr-warning").count() == 0

    expected = select(file, "y", drop=["the bill"])
    assert set(expected.selected) >= {MARKUP, "größe"}
    expect(report).to_contain_text(expected.verdict)
    slider = report.locator(".mlr-slider").last
    slider.locator("input").press("End")
    expect(slider).to_have_attribute("data-step", slider.locator("input").get_attribute("max"))
    model = ml.load_model(downloaded(page, "Download the model", tmp_path / "model.json"))
    np.testing.assert_allclose(model.predict(file), expected.model.predict(file), rtol=1e-6)
    saved = downloaded(page, "Download the report", tmp_path / "report.html")
    assert "größe" in saved.read_text(encoding="utf-8")

    large = {"name": "large.csv", "mimeType": "text/csv", "buffer": b"1,2\n" * 2_000_000}
    form.get_by_label("Table").set_input_files(large)
    expect(report).to_contain_text("mlrefined select large.csv --target=y")
