"""Sliders in a real JupyterLab, with a live kernel."""

import re
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from benchmarks.lab import PATIENCE, jupyterlab

CHAPTER = Path(__file__).parents[2] / "chapters" / "04_regularization.ipynb"
PATH_SLIDER = """\
import mlrefined_lib as ml
ml.slider(ml.boosting(ml.load_dataset("boston")), start=0, caption="<b>$x$</b>")"""
DRAW_SLIDER = """\
def draw(slope, ax):
    ax.plot([0, 1], [0, slope])
    ax.set(ylim=(0, 9), title=f"rising by {slope}")
ml.slider(draw, range(8), label="slope")"""


@pytest.fixture(scope="module")
def run(browser, tmp_path_factory):
    with jupyterlab(tmp_path_factory.mktemp("lab")) as run:
        yield run


def test_both_kinds_of_slider_move_and_play(page, run):
    run(page, new_notebook(cells=[new_code_cell(PATH_SLIDER), new_code_cell(DRAW_SLIDER)]))
    sliders = page.locator(".mlr-figure.widget-box")
    expect(sliders).to_have_count(2, timeout=PATIENCE)
    for slider, label in zip(sliders.all(), ("round", "slope"), strict=True):
        for step in range(1, 6):
            slider.get_by_role("slider").press("ArrowRight")
            expect(slider).to_contain_text(f"{label} = {step}", timeout=PATIENCE)
        expect(slider.locator(".mlr-stage")).to_have_count(1)
    expect(sliders.first.locator(".mlr-bar")).to_have_count(5)
    expect(sliders.first.locator(".mlr-caption")).to_have_text("<b>$x$</b>")
    expect(sliders.last.locator("svg.mlr-panel")).to_contain_text("rising by 5")
    sliders.last.locator(".fa-play").click()
    expect(sliders.last).to_contain_text("rising by 7", timeout=PATIENCE)


def test_a_real_chapter_runs_and_each_of_its_sliders_moves(page, run):
    chapter = nbformat.read(CHAPTER, as_version=4)
    count = sum("ml.slider(" in cell.source for cell in chapter.cells if cell.cell_type == "code")
    assert count > 0
    run(page, chapter)
    sliders = page.locator(".mlr-figure.widget-box")
    expect(sliders).to_have_count(count, timeout=PATIENCE)
    for slider in sliders.all():
        knob, readout = slider.get_by_role("slider"), slider.locator(".mlr-readout")
        before, picture = readout.text_content(), slider.locator(".mlr-stage").inner_html()
        knob.press("End" if float(knob.get_attribute("aria-valuenow")) == 0 else "Home")
        expect(readout).not_to_have_text(before, timeout=PATIENCE)
        assert slider.locator(".mlr-stage").inner_html() != picture
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
    expect(page.locator("figure.mlr-slider:visible")).to_have_count(0)

    # The next day: the same saved notebook, with its kernel gone.
    def command(name):
        page.evaluate("name => window.jupyterapp.commands.execute(name).then(() => 0)", name)

    command("docmanager:save")
    command("notebook:shutdown-kernel")
    page.reload()
    saved = page.locator("figure.mlr-slider[data-step]:visible")
    expect(saved).to_have_count(count, timeout=PATIENCE)
    expect(page.get_by_text("model not found").locator("visible=true")).to_have_count(0)
    before = saved.first.locator(".mlr-readout").text_content()
    saved.first.get_by_role("slider").press("End")
    expect(saved.first.locator(".mlr-readout")).not_to_have_text(before)


def test_the_live_handle_shows_in_the_dark_and_says_its_value_and_a_bar_leaves_nothing(page, run):
    slow = """\
import os, time
os.environ.pop("TQDM_DISABLE", None)
from mlrefined_lib.core.progress import progress
for _ in progress(range(40), "Slowly"):
    time.sleep(0.1)"""
    run(page, new_notebook(cells=[new_code_cell(slow), new_code_cell(PATH_SLIDER)]))
    handle = page.locator(".mlr-figure.widget-box").get_by_role("slider")
    expect(handle).to_be_visible(timeout=PATIENCE)
    expect(page.locator(".jp-OutputArea").first).to_have_text("")
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
    page.evaluate(
        "window.jupyterapp.commands.execute('apputils:change-theme', {theme: 'JupyterLab Dark'})"
    )
    expect(page.locator("body")).to_have_attribute("data-jp-theme-light", "false", timeout=PATIENCE)
    expect(handle).to_have_css("border-color", "rgb(0, 114, 178)")
    handle.press("ArrowRight")
    expect(handle).to_have_attribute("aria-valuetext", re.compile("^round = 1, "), timeout=PATIENCE)
