import numpy as np
import pandas as pd
import pytest

from mlrefined_book.cli import main
from mlrefined_book.select_command import as_flags


@pytest.fixture
def table(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"colour": list("rgb") * 6, "noise": rng.normal(size=18)})
    frame["Price"] = 6.0 * (frame.colour == "g") + 0.1 * rng.normal(size=18)
    frame.to_csv(tmp_path / "table.csv", sep=";", decimal=",", index=False)
    return str(tmp_path / "table.csv")


def test_from_file_to_report(table, tmp_path, capsys):
    report = tmp_path / "out.html"
    assert main(["select", table, "--target", "price", "--report", str(report)]) == 0
    out = capsys.readouterr().out
    (row,) = [line.split() for line in out.splitlines() if line.startswith("colour")]
    assert row[:3] == ["colour", "1", "stable"] and "g" in row
    assert "all features" in out and "no features" in out and "--drop=colour" in out
    assert report.read_text(encoding="utf-8").count('type="range"') >= 2
    assert (
        main(["select", table, "--target", "price", "--drop", "colour", "--report", str(report)])
        == 0
    )
    assert "Nothing beats the baseline" in report.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--target", "prize"], "nearest names are 'Price'"),
        (["--target", "price", "--report", "table.csv"], "would overwrite the table"),
        (["--target", "price", "--report", "mine.html"], "is not a report"),
        (["--target", "price", "--report", "out.pdf"], "must end in .html"),
        (["--target", "price", "--report", "absent/out.html"], "no folder absent"),
        (["--target", "price", "--time", "colour"], "time needs dates or numbers"),
    ],
)
def test_an_error_is_one_line_and_changes_no_file(
    table, tmp_path, monkeypatch, capsys, arguments, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.html").write_text("my page")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert main(["select", table, *arguments]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert before == {file: file.read_bytes() for file in tmp_path.iterdir()}


def test_advice_is_reworded_but_cells_are_not():
    message = "it has 'pass drop': pass missing=[\"it's\"], or pass keep"
    assert as_flags(message) == "it has 'pass drop': pass --missing='it'\"'\"'s', or pass --keep"
