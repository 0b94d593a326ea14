"""Uses the whole library with every other heavy package blocked. test_contract.py runs this."""

import sys
import tomllib
from functools import partial
from pathlib import Path

BLOCKED = ("scipy", "pandas", "matplotlib", "sklearn", "ipywidgets", "IPython")


def main(folder):
    sys.modules.update(dict.fromkeys(BLOCKED))
    from test_contract import CASES, make_data, solved

    import mlrefined_lib as ml
    from mlrefined_lib.data.bundled import FILES

    for name in tomllib.loads((FILES / "catalogue.toml").read_text(encoding="utf-8")):
        assert ml.load_dataset(name).X.size

    for key, (name, options, _) in CASES.items():
        if name in ("l1_svm", "exhaustive_svm") or options.get("variant") in ("l1", "exponential"):
            continue  # linear programs
        print(key, [step.support.tolist() for step in solved(key).path])

    for task in ("regression", "binary", "multiclass"):
        X, y = make_data(task)
        machine = ml.kernel_ridge if task == "regression" else ml.svm
        trees = ml.decision_tree(), ml.random_forest(trees=5), ml.boosted_trees(rounds=5)
        for learner in (ml.linear_model(), machine(kernel="gaussian"), *trees):
            assert len(learner.fit(X, y).predict(X)) == len(y)
        for assess in (ml.cross_validate, ml.nested_cross_validate, ml.stability_selection):
            assert repr(assess(ml.gram_schmidt, X, y))
        assert repr(ml.compare([ml.boosting, partial(ml.rfe, step=0.5)], X, y))
    wide = ml.make_correlated(40, 300, task="classification")
    assert len(ml.linear_model().fit(wide).weights) == 300 and ml.rfe(wide).sizes[0] == 300
    X, y = make_data("regression")
    assert repr(ml.knockoffs(X, y)) and repr(ml.information_criteria(ml.boosting(X, y), X, y))
    assert repr(ml.confidence_intervals(ml.boosting, X, y, size=2))
    assert ml.radius_margin(*make_data("binary"))

    assert "mlr-slider" in ml.slider(ml.lasso(X, y)).html
    assert not ml.check("normalise", lambda X: X)
    data = ml.read_table(FILES / "credit_labelled.csv", "class").rows(slice(150))
    result = ml.select_features(data)
    result.save(folder / "report.html")
    result.model.save(folder / "model.json")
    assert len(ml.load_model(folder / "model.json").predict(FILES / "credit_labelled.csv")) == 1000


if __name__ == "__main__":
    main(Path(sys.argv[1]))
