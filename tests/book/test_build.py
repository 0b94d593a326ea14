"""Building a tiny book: what is refused, and what happens to the folder that it goes in."""

import socket
import subprocess
import sys
import threading
import zipfile
from urllib.request import ProxyHandler, build_opener

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from mlrefined_book import cli
from mlrefined_book.site import serve
from mlrefined_book.site.execute import run_notebooks
from mlrefined_book.site.publish import MANIFEST, publish


@pytest.fixture
def source(tmp_path, write_tiny_book):
    return write_tiny_book(tmp_path / "source")


def build(source, out, *options):
    command = ["book", "--source", source, "--out", out, "--no-serve", *options]
    return subprocess.run(
        [sys.executable, "-m", "mlrefined_lib", *command], capture_output=True, text=True
    )


def files_holding(word, folder):
    (wheel,) = folder.rglob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        files = [(file.name, file.read_bytes()) for file in folder.rglob("*") if file.is_file()]
        files += [("the wheel", archive.read(name)) for name in archive.namelist()]
    return {name for name, content in files if word.encode() in content}


def test_rebuilding_without_solutions_leaves_none_and_spares_other_files(source, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    (out / "CNAME").write_text("mine")
    assert build(source, out, "--only", "exercises").returncode == 0
    for word in ("quagga", "okapi"):
        assert files_holding(word, out) == {"01_größe.html", "searchindex.js", "the wheel"}

    assert build(source, out, "--only", "exercises", "--no-solutions").returncode == 0
    assert files_holding("quagga", out) == files_holding("okapi", out) == set()
    assert "01_größe.html" in files_holding("It has stripes", out)
    page = (out / "exercises" / "01_größe.html").read_text(encoding="utf-8")
    assert "label: Ellipsis" in page, "the figure is drawn from the starter"
    assert "PRINTED" not in page
    assert (out / "CNAME").read_text() == "mine"


def test_an_edition_made_from_the_first_release_builds(source, tmp_path):
    config = source / "_config.yml"
    text = config.read_text(encoding="utf-8")
    earlier = text.replace("mlrefined_book.site.extension", "mlrefined_lib.book.extension")
    assert earlier != text
    config.write_text(earlier, encoding="utf-8")
    (source / "chapters" / "api.md").write_text("# API\n\n<!-- generated: api -->\n")
    with open(source / "_toc.yml", "a") as contents:
        contents.write("  - file: chapters/api\n")
    result = build(source, tmp_path / "out", "--only", "api", "bibliography")
    assert (result.returncode, result.stderr) == (0, "")
    assert 'id="Path.at_size"' in (tmp_path / "out" / "api.html").read_text(encoding="utf-8")
    assert "bibliography.html" in files_holding('id="ref-tibshirani1996"', tmp_path / "out")


def test_a_warning_fails_the_build_and_publishes_nothing(source, tmp_path):
    (source / "_toc.yml").write_text("format: jb-book\nroot: chapters/front\n")
    (source / "chapters" / "front.md").write_text("# Front\n\nAs Nobody (1999) says in Result 7.7.")
    result = build(source, tmp_path / "out")
    assert result.returncode == 1
    assert "'Nobody (1999)' matches nothing in references.bib" in result.stderr
    assert "result-7-7" in result.stderr
    assert list((tmp_path / "out").iterdir()) == []


@pytest.mark.parametrize(
    ("code", "message"),
    [("1 / 0", "ZeroDivisionError"), ("import time; time.sleep(60)", "still running after 3")],
)
def test_a_chapter_that_fails_is_named_with_its_cell(tmp_path, code, message):
    notebook = new_notebook(cells=[new_markdown_cell("# A"), new_code_cell(code)])
    with pytest.raises(ValueError, match=f"a.ipynb, cell 2: {message}"):
        run_notebooks(tmp_path, {"a.ipynb": notebook}, timeout=3 if "sleep" in code else None)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("source/_toc.yml", "root: [", "not valid YAML"),
        ("source/_toc.yml", "", "name: value"),
        ("source/_toc.yml", "root: chapters/gone", "lists chapters/gone, but there is no such"),
        ("source/_toc.yml", "root: README", "must be inside chapters/"),
        ("source/chapters/00_front.ipynb", "{", "00_front.ipynb is not a notebook"),
        ("out/index.html", "mine", "index.html is in the way"),
        ("out", "mine", "out is in the way"),
        (f"out/{MANIFEST}", '{"format": 1, "files": {"../x": ""}}', "outside its folder"),
    ],
)
def test_a_bad_source_or_folder_is_one_line(source, tmp_path, capsys, file, content, message):
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).write_text(content)
    command = ["book", "--source", str(source), "--out", str(tmp_path / "out"), "--no-serve"]
    assert cli.main(command) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert (tmp_path / file).read_text() == content


def test_publishing_removes_its_own_old_files_and_overwrites_no_others(tmp_path):
    site, out = tmp_path / "site", tmp_path / "out"
    site.mkdir()
    (site / "old.html").write_text("old")
    publish(site, out)
    (site / "old.html").rename(site / "new.html")
    (out / "new.html").write_text("mine")
    with pytest.raises(FileExistsError, match=r"new\.html is in the way"):
        publish(site, out)
    (out / "new.html").rename(out / "mine.html")
    publish(site, out)
    assert {file.name: file.read_text() for file in out.glob("*.html")} == {
        "mine.html": "mine",
        "new.html": "old",
    }


def test_a_busy_port_is_refused_if_asked_for_and_avoided_if_not(tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(OSError, match=f"cannot serve on port {port}"):
            serve.BookServer(tmp_path, port)
        monkeypatch.setattr(serve, "USUAL_PORT", port)
        with serve.BookServer(tmp_path) as server:
            assert server.server_address[0] == "127.0.0.1"
            assert server.server_port != port


def test_modules_are_served_with_the_types_that_a_browser_demands(tmp_path, monkeypatch):
    monkeypatch.setattr("mimetypes.guess_type", lambda *_: ("text/plain", None))
    types = {"a.js": "text/javascript", "a.mjs": "text/javascript", "a.wasm": "application/wasm"}
    with serve.BookServer(tmp_path, 0) as server:
        address = server.listen()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for name, expected in types.items():
            (tmp_path / name).touch()
            with build_opener(ProxyHandler({})).open(address + name) as reply:
                assert reply.headers["Content-Type"] == expected
        server.shutdown()
