"""Editing and running the cells of a chapter."""

import json
import re

from playwright.sync_api import expect

from benchmarks.reader import finish, press, write

WEIGHTS = "figure => figure.querySelector('.mlr-rows').innerText"


def test_an_edit_redraws_the_sliders_that_follow_and_dates_the_pictures(open_page):
    page = open_page("04_regularization")
    cells = json.loads(page.locator("#page-settings").text_content())["cells"]
    visible = [cell["source"] for cell in cells if not cell["hidden"]]
    assert page.locator(".py-cell").count() == len(visible)

    place = next(n for n, source in enumerate(visible) if 'penalty="l2"' in source)
    cell = page.locator(".py-cell").nth(place)
    slider = cell.locator("xpath=following::figure[not(ancestor::*[@hidden])][1]")
    built = slider.evaluate(WEIGHTS)
    write(cell, visible[place].replace('"l2"', '"l2_squared"'))
    assert press(cell) == "Done."
    assert slider.evaluate(WEIGHTS) != built
    expect(page.locator(".py-output .mlr-slider")).to_have_count(1)
    expect(page.locator(".py-out-of-date")).to_have_count(0)
    slider.locator("input").press("Home")
    expect(slider.locator(".mlr-readout")).to_contain_text("λ = 0")

    write(cell, visible[place].replace('"l2"', '"l7"'))
    assert press(cell) == "There is an error."
    expect(page.locator(".py-out-of-date")).to_have_count(1)
    cell.get_by_role("button", name="Reset").click()
    assert finish(cell) == "Done."
    assert slider.evaluate(WEIGHTS) == built, "WebAssembly gives what the build gave"
    expect(page.locator(".py-out-of-date")).to_have_count(0)

    place = next(n for n, source in enumerate(visible) if "rumours =" in source)
    cell = page.locator(".py-cell").nth(place)
    write(cell, re.sub(r"default_rng\(\d+\)", "default_rng(99)", visible[place]))
    assert press(cell) == "Done."
    dated = page.locator(".cell:has(> .py-out-of-date)")
    expect(dated.first).to_contain_text("does not show your edit")
    expect(dated.first.locator("svg.mlr-panel").first).to_be_visible()
