"""Other libraries compute on an Array through the Array API, and xp computes on their arrays."""

import numpy as np
import pytest

import towpath
from interpreter import run_python
from towpath import xp


def test_spherical_voronoi_areas_with_our_cumsum(monkeypatch):
    from scipy.spatial import SphericalVoronoi, _spherical_voronoi

    class WithOurCumsum:
        def __getattr__(self, name):
            return getattr(np, name)

        def cumsum(self, *args, **options):
            totals.append(xp.cumsum(*args, **options))
            return totals[-1]

    points, totals = np.random.default_rng(0).normal(size=(200, 3)), []
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    expected = SphericalVoronoi(points).calculate_areas()
    monkeypatch.setattr(_spherical_voronoi, "np", WithOurCumsum())
    areas = SphericalVoronoi(points).calculate_areas()
    assert totals
    assert all(type(each) is towpath.Array for each in totals)
    assert np.asarray(areas).tobytes() == expected.tobytes()


# Both libraries read the variable as they are imported, so each gets a process of its own.
COMPARE = """
import os
os.environ["SCIPY_ARRAY_API"] = "1"
import numpy as np, towpath
{setup}
generator = np.random.default_rng(0)
X = generator.normal(size=(60, 5))
y = X @ np.arange(5.0) + generator.normal(size=60)
plain = dict(X=X, y=y, labels=(y > 0).astype(int) + (y > 4), v=np.abs(y) + 0.1)
ours = {{name: towpath.asarray(value.copy()) for name, value in plain.items()}}
for call in {calls!r}:
    expected, actual = eval(call, globals() | plain), eval(call, globals() | ours)
    assert type(actual) is towpath.Array or type(expected) is float, (call, type(actual))
    np.testing.assert_allclose(np.asarray(actual), expected, 1e-9, 1e-11, err_msg=call)
    print(call)
"""
SETUPS = {
    "scipy": """
from scipy import fft, integrate, ndimage, signal, special, stats
from scipy.cluster import vq
from scipy.spatial.transform import Rotation
""",
    "sklearn": """
import sklearn
from sklearn import decomposition, discriminant_analysis, linear_model, metrics
from sklearn import model_selection, preprocessing
sklearn.set_config(array_api_dispatch=True)
""",
}
CALLS = {
    "scipy": [
        "fft.rfft(y)",
        "fft.dct(X, axis=0)",
        "special.logsumexp(X, axis=1)",
        "special.softmax(X, axis=0)",
        "special.erf(y)",
        "stats.zscore(X)",
        "stats.skew(X)",
        "stats.gmean(v)",
        "stats.entropy(v)",
        "stats.describe(X).variance",
        "stats.pearsonr(y, v).pvalue",
        "stats.ttest_ind(X[:30], X[30:]).statistic",
        "stats.rankdata(labels)",
        "integrate.trapezoid(X, axis=0)",
        "integrate.cumulative_trapezoid(y)",
        "signal.fftconvolve(y, v[:5])",
        "ndimage.gaussian_filter(X, 1.0)",
        "vq.whiten(X)",
        "Rotation.from_rotvec(X[:, :3]).as_matrix()",
    ],
    "sklearn": [
        "decomposition.PCA(2, svd_solver='full').fit_transform(X)",
        "discriminant_analysis.LinearDiscriminantAnalysis().fit(X, labels).predict_proba(X)",
        "linear_model.Ridge(solver='svd').fit(X, y).predict(X)",
        "preprocessing.StandardScaler().fit_transform(X)",
        "preprocessing.MinMaxScaler().fit_transform(X)",
        "preprocessing.normalize(X)",
        "preprocessing.LabelEncoder().fit_transform(labels)",
        "model_selection.train_test_split(X, random_state=0)[1]",
        "metrics.pairwise.rbf_kernel(X)",
        "metrics.r2_score(y, v)",
        "metrics.accuracy_score(labels, labels[::-1])",
    ],
}


@pytest.mark.parametrize("library", CALLS)
def test_array_api_dispatch(library):
    code = COMPARE.format(setup=SETUPS[library], calls=CALLS[library])
    assert run_python(code).stdout.splitlines() == CALLS[library]


@pytest.mark.parametrize("library", ["torch", "jax", "tensorflow", "polars"])
def test_xp_takes_their_arrays(library):
    source = towpath.asarray([3, 1, 2], "float32")
    theirs = towpath.convert(source, library)
    assert xp.reshape(theirs, (1, 3)).ptr == source.ptr
    for result, expected in [
        (xp.add(theirs, [1, 2, 3]), [4, 3, 5]),
        (xp.cumsum(theirs), [3, 4, 6]),
        (xp.sort(theirs), [1, 2, 3]),
        (xp.where(xp.greater(theirs, 1), theirs, 0), [3, 0, 2]),
        (xp.concat([theirs, source[:1]]), [3, 1, 2, 3]),
        (xp.linalg.outer(theirs, [2])[:, 0], [6, 2, 4]),
        (xp.nanmax(theirs), 3),
    ]:
        assert type(result) is towpath.Array
        assert result.tolist() == expected


def test_a_tensor_as_an_index_and_as_a_block():
    import torch

    x, places = xp.arange(3) * 10, torch.tensor([2, 0])
    assert x[places].tolist() == [20, 0]
    assert x[places[:1]].tolist() == [20]
    x[torch.tensor([True, False, True])] = places
    assert x.tolist() == [2, 10, 0]
    assert xp.block([[places], [places]]).tolist() == [[2, 0], [2, 0]]
