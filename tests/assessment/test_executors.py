import multiprocessing
import threading
import warnings
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from distributed import Client, LocalCluster

import mlrefined_lib as ml

DATA = ml.make_correlated(60, 8, true_features=2)
UNCONVERGED = partial(ml.regularization_path, cost="softmax", lams=[0])


@pytest.fixture(scope="module")
def processes():
    with ProcessPoolExecutor(2, mp_context=multiprocessing.get_context("spawn")) as pool:
        yield pool


@pytest.fixture(scope="module")
def threads():
    with ThreadPoolExecutor(3) as pool:
        yield pool


@pytest.fixture(scope="module")
def dask():
    options = dict(host="127.0.0.1", protocol="tcp://", dashboard_address=None)
    options |= dict(n_workers=1, threads_per_worker=2)
    # The scheduler serves HTTP even with no dashboard, so that is held to loopback as well.
    http = dict(dashboard=False, dashboard_address="127.0.0.1:0")
    with LocalCluster(**options, scheduler_kwargs=http) as cluster, Client(cluster) as client:
        yield client.get_executor()


@pytest.fixture(params=["processes", "threads", "dask"])
def executor(request):
    return request.getfixturevalue(request.param)


def test_an_executor_changes_no_result(executor):
    methods = [ml.boosting, ml.gram_schmidt]
    for run, attribute in [
        (partial(ml.cross_validate, ml.boosting), "errors"),
        (partial(ml.nested_cross_validate, ml.boosting, folds=2), "errors"),
        (partial(ml.stability_selection, ml.boosting, size=4, resamples=10), "frequencies"),
        (partial(ml.compare, methods, size=3), "errors"),
        (ml.knockoffs, "statistics"),
    ]:
        here, there, other = (
            getattr(run(DATA, **options), attribute)
            for options in [dict(seed=3), dict(seed=3, executor=executor), dict(seed=4)]
        )
        np.testing.assert_array_equal(here, there)
        assert not np.array_equal(here, other)
    score = partial(ml.information_criteria, ml.boosting(DATA), DATA)
    np.testing.assert_array_equal(score().bic, score(executor=executor).bic)


def test_a_workers_warnings_arrive_once(executor):
    X, y = np.arange(20.0)[:, None], np.arange(20) >= 10
    with pytest.warns(ml.ConvergenceWarning, match="In 10 of 10 runs.*separable") as heard:
        before = warnings.showwarning, list(warnings.filters)
        result = ml.stability_selection(UNCONVERGED, X, y, resamples=10, executor=executor)
        assert (warnings.showwarning, warnings.filters) == before
    assert len([w for w in heard if w.category is ml.ConvergenceWarning]) == 1
    assert "separable" in repr(result)


def test_warnings_that_differ_only_in_numbers_are_one():
    def noisy(X, y):
        warnings.warn(f"stopped at {X[:, 0].sum():.3g}", stacklevel=1)
        warnings.warn("something else", FutureWarning, stacklevel=1)
        return ml.Path.from_order([0])

    with pytest.warns((UserWarning, FutureWarning), match="In 30 of 30 runs") as heard:
        ml.nested_cross_validate(noisy, DATA)
    assert [w.category for w in heard] == [UserWarning, FutureWarning]


def test_a_warning_names_the_users_column():
    data = ml.Dataset(np.arange(20.0)[:, None], np.arange(20) >= 10, names=["dose"])
    with pytest.warns(ml.ConvergenceWarning, match="separable by 'dose'"):
        ml.cross_validate(ml.boosting, data)


def test_a_lambda_is_refused_by_a_process_pool_which_stays_usable(processes):
    with pytest.raises(ValueError, match=r"cannot be pickled.*functools\.partial"):
        ml.cross_validate(lambda X, y: ml.boosting(X, y), DATA, executor=processes)
    assert ml.cross_validate(ml.boosting, DATA, executor=processes).best > 0


def test_dask_takes_a_lambda_but_not_a_lock(dask):
    assert ml.cross_validate(lambda X, y: ml.boosting(X, y), DATA, executor=dask).best > 0
    lock = threading.Lock()
    with pytest.raises(ValueError, match="cannot be pickled"):
        ml.cross_validate(lambda X, y: lock and ml.boosting(X, y), DATA, executor=dask)


def test_a_methods_own_error_comes_back(executor):
    with pytest.raises(TypeError, match="colour"):
        ml.cross_validate(partial(ml.boosting, colour="red"), DATA, executor=executor)


def test_one_bar_counts_the_runs_and_hides_the_methods_own():
    from mlrefined_lib.core.progress import progress, shown_by

    bars = []

    def bar(items, label, total):
        bars.append((label, total))
        return items

    with shown_by(bar):
        ml.stability_selection(lambda X, y: ml.Path([list(progress([0], "inner"))]), DATA)
    assert bars == [("Resampling", 100)]
