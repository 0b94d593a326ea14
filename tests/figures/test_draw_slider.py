import gzip
import re
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest

import mlrefined_lib as ml
from mlrefined_lib.figures.picture import WIDGET_VIEW, share_pieces
from mlrefined_lib.figures.style import plot_text


def line(slope, ax):
    ax.plot([0, 1], [0, slope])
    ax.set(ylim=(0, 10**slope), title=f"slope {slope}")


@pytest.fixture(scope="module")
def picture():
    return ml.slider(line, [1, 2, 3, 4], label="slope", start=1, caption="Lines.")


def tree(picture, t):
    """The frame's panels, which must be well-formed."""
    markup = "".join(picture.frames[t])
    return ElementTree.fromstring(f'<div xmlns:xlink="xlink">{markup}</div>')


def texts(picture, t=0):
    return ["".join(text.itertext()) for text in tree(picture, t).iter("text")]


def test_each_value_is_drawn_once_on_fresh_axes():
    seen = []

    def draw(value, left, right):
        seen.append((value, len(right.figure.axes), len(left.lines)))
        left.plot([0, 1])
        right.figure.colorbar(right.imshow([[0, 1]]), ax=right)

    picture = ml.slider(draw, iter("abcd"), panels=2)
    assert sorted(seen) == [(value, 1, 0) for value in "abcd"]
    assert len(tree(picture, 3)) == 2


def test_axes_stay_put_while_their_labels_change_width(picture):
    boxes = [tree(picture, t).find(".//clipPath/rect").attrib for t in range(4)]
    assert boxes == [boxes[0]] * 4
    assert all(f"slope {t + 1}" in texts(picture, t) for t in range(4))


def test_shared_pieces_give_back_every_frame(picture):
    pieces, runs = share_pieces(picture.frames)
    assert [[p for a, b in frame for p in pieces[a:b]] for frame in runs] == picture.frames


def test_what_does_not_move_is_stored_once():
    points = np.random.default_rng(0).normal(size=(2, 300))

    def weight(frames):
        def draw(value, ax):
            ax.scatter(*points)
            ax.axvline(value / 10)

        return len(gzip.compress(ml.slider(draw, range(frames)).html.encode()))

    assert weight(10) < 1.2 * weight(2)


def test_two_figures_share_no_ids_and_refer_only_to_their_own():
    first, second = (ml.figure(lambda ax, y=y: ax.plot([0, y], "o-")).html for y in (1, 2))
    ids = set(re.findall(r' id="([^"]+)"', first))
    assert ids >= set(re.findall(r'(?:href="|url\()#([^")]+)', first)) > set()
    assert ids.isdisjoint(re.findall(r' id="([^"]+)"', second))


def test_the_same_call_gives_the_same_page(picture):
    again = ml.slider(line, [1, 2, 3, 4], label="slope", start=1, caption="Lines.")
    assert (again.html, again.png) == (picture.html, picture.png)


def test_text_stays_text_and_only_special_maths_becomes_outlines():
    def draw(ax):
        ax.set(title=plot_text("<b>$x$</b>"), xlabel="$w_1$", ylabel=r"$\sum_n w_n$")
        ax.set(xticks=[], yticks=[])

    assert sorted(texts(ml.figure(draw))) == ["<b>$x$</b>", "w1"]


def test_each_panel_can_have_its_own_projection():
    names = []
    ml.figure(lambda *axes: names.extend(ax.name for ax in axes), panels=2, projection=["3d", None])
    assert names == ["3d", "rectilinear"]


def test_close_values_can_be_told_apart():
    picture = ml.slider(lambda value, ax: ax.axis("off"), [1.0001, 1.0002, 0.1 + 0.2], label="α")
    assert picture.readouts == [["α = 1.0001"], ["α = 1.0002"], ["α = 0.3"]]


def test_the_bundle_serves_notebook_page_and_preview(picture):
    bundle, metadata = picture._repr_mimebundle_()
    assert set(bundle) == {"text/plain", "text/html", "image/png"}
    assert bundle["text/plain"] == "<slider>"
    assert metadata["image/png"]["alt"] == "Lines."


def test_a_notebook_gets_the_widget_and_then_the_forms_that_outlast_it(picture, monkeypatch):
    shown = []
    monkeypatch.setattr("IPython.display.display", lambda bundle, **_: shown.append(bundle))
    picture._ipython_display_()
    assert [next(iter(bundle)) for bundle in shown] == [WIDGET_VIEW, "text/plain"]


def test_the_still_stacks_the_frames_that_it_names():
    def height(**options):
        png = ml.slider(lambda v, ax: ax.plot([0, v]), range(4), **options).png
        return int.from_bytes(png[20:24])

    assert height(still=[0, -1]) == 2 * height() == 2 * height(still=[2])
    with pytest.raises(ValueError, match="a still must be an index from 0 to 3"):
        height(still=[4])


def test_the_widget_shows_only_the_last_value(picture):
    view, controls, _ = picture.widget.children
    for t in (0, 3, 1, 0, 2):
        controls.children[1].value = t
    assert re.findall(r"slope (?:= )?(\d)", view.value) == ["3", "3"]


def test_it_saves_a_page_or_a_still(picture, tmp_path):
    picture.save(tmp_path / "é.html")
    picture.save(str(tmp_path / "a.png"))
    assert picture.html in (tmp_path / "é.html").read_text(encoding="utf-8")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(ValueError, match=r"\.html or \.png"):
        picture.save(tmp_path / "a.gif")


def test_an_error_in_any_frame_surfaces_at_the_call_and_leaves_the_settings_alone():
    with matplotlib.rc_context({"svg.fonttype": "path", "lines.linewidth": 7}):
        before = dict(matplotlib.rcParams.copy())
        with pytest.raises(ZeroDivisionError):
            ml.slider(lambda value, ax: 1 / value, [1, 0, 2])
        assert dict(matplotlib.rcParams.copy()) == before


def test_a_script_needs_neither_pyplot_nor_ipython():
    script = (
        "import sys, mlrefined_lib as ml; ml.slider(lambda v, ax: ax.plot([v]), [1, 2]).html;"
        "assert not {'matplotlib.pyplot', 'IPython'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((line,), {}, "values must be a list"),
        ((line, []), {}, "1 to 200 values"),
        ((line, range(10**9)), {}, "1 to 200 values"),
        (([1, 2], line), {}, "a Path or a function"),
        ((line, [1]), dict(panels=4), "1, 2 or 3"),
        ((line, [1]), dict(height=400), "inches"),
        ((line, [1]), dict(projection="4d"), "unknown projection"),
        ((line, [1]), dict(projection=["3d", None]), "2 entries"),
        ((line, [1]), dict(beside="weights"), "for a Path"),
    ],
)
def test_bad_input_is_named(arguments, options, message):
    with pytest.raises(ValueError, match=message):
        ml.slider(*arguments, **options)
