"""The marks on what a page cannot run are those that running finds."""

import pytest

from mlrefined_book.checks.checking import all_exercises
from mlrefined_book.classroom.handout import read_notebook
from mlrefined_book.page.layout import describe, read_needs
from mlrefined_book.page.survey import survey
from mlrefined_book.site.contents import read_contents
from mlrefined_book.source import find_source

PAGES = read_contents(find_source())[1]
NOTEBOOKS = {page: file for page, file in PAGES.items() if file.suffix == ".ipynb"}


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_the_marks_are_what_numpy_alone_cannot_run(name):
    advice = f"run `python -m mlrefined_book.page.survey {NOTEBOOKS[name].stem[:2]} exercises`"
    assert survey(name, NOTEBOOKS[name]) == read_needs().get(name, {}), advice


def test_nearly_every_exercise_is_in_the_page_and_all_of_chapters_1_to_5():
    in_page, left_out = [], []
    for page, file in NOTEBOOKS.items():
        for exercise in describe(page, read_notebook(file))["exercises"]:
            (left_out if exercise["needs"] else in_page).extend(exercise["checks"])
            assert not (exercise["needs"] and file.stem < "06"), exercise["name"]
    assert sorted(in_page + left_out) == sorted(all_exercises())
    assert len(in_page) >= 78 and len(left_out) <= 8
    assert set(read_needs()) <= set(NOTEBOOKS)
