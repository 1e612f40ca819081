"""Libraries that fit models to an accelerated program's frames.

Each test imports its own, so that only the process that runs it pays for the import.
"""

import numpy as np
import pandas as pd
from work import FEATURES, compare


def assert_learnt(predicted, frame):
    assert ((np.ravel(predicted) > 0.5) == frame["is_large"]).mean() > 0.85


def with_categories(frame):
    return frame[[*FEATURES, "region"]].astype({"region": "category"})


def scaled(frame):
    features = frame[FEATURES]
    scores = (features - features.mean()) / features.std()
    return np.array(scores, np.float32, order="C"), np.array(frame["is_large"], np.float32)


def test_catboost():
    from catboost import CatBoostClassifier

    def work(frame):
        features = with_categories(frame)
        model = CatBoostClassifier(5, 0.5, silent=True, allow_writing_files=False, thread_count=2)
        model.fit(features, frame["is_large"], cat_features=["region"])
        assert_learnt(predicted := model.predict_proba(features)[:, 1], frame)
        return frame.assign(p=predicted).groupby("shop")["p"].mean(), model.feature_importances_

    compare(work, "SeriesGroupBy.mean")


def test_xgboost():
    from xgboost import XGBClassifier

    def work(frame):
        features = with_categories(frame)
        model = XGBClassifier(n_estimators=5, enable_categorical=True, n_jobs=1)
        model.fit(features, frame["is_large"])
        assert_learnt(predicted := model.predict_proba(features)[:, 1], frame)
        return predicted, model.get_booster().trees_to_dataframe()

    compare(work, "DataFrame.sort_values")


def test_lightgbm():
    from lightgbm import LGBMClassifier

    def work(frame):
        features = with_categories(frame)
        model = LGBMClassifier(n_estimators=5, learning_rate=0.5, n_jobs=1, verbose=-1)
        model.fit(features, frame["is_large"])
        assert_learnt(predicted := model.predict_proba(features)[:, 1], frame)
        return predicted, model.booster_.model_to_string()

    compare(work, "DataFrame.astype")


def test_scikit_learn():
    from sklearn.compose import make_column_transformer
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import roc_auc_score
    from sklearn.model_selection import train_test_split
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    def work(frame):
        train, test = train_test_split(frame, stratify=frame["is_large"], random_state=0)
        encoder = make_column_transformer(
            (StandardScaler(), FEATURES), (OneHotEncoder(sparse_output=False), ["region"])
        ).set_output(transform="pandas")
        model = make_pipeline(encoder, LogisticRegression()).fit(train, train["is_large"])
        assert_learnt(predicted := model.predict_proba(test)[:, 1], test)
        return encoder.transform(test), predicted, roc_auc_score(test["is_large"], predicted)

    compare(work, "DataFrame.take", "numpy.unique", "numpy.argsort", "numpy.subtract")


def test_statsmodels():
    from statsmodels.formula.api import ols
    from statsmodels.tsa.seasonal import seasonal_decompose

    def work(frame):
        fit = ols("amount ~ usual + np.log(area) + C(region)", frame).fit()
        assert 0.9 < fit.params["usual"] < 1.1
        daily = frame.resample("D", on="day")["amount"].sum()
        return fit.params, fit.bse, fit.resid, seasonal_decompose(daily).seasonal

    compare(work, "DataFrame.resample", "numpy.log")


def test_scipy():
    from scipy import linalg, signal, sparse, stats

    def work(frame):
        codes, _ = pd.factorize(frame["shop"])
        matrix = sparse.csr_array((frame["amount"], (codes, frame["items"])))
        features = np.array(frame[FEATURES], order="F")
        return (
            matrix.toarray(),
            stats.spearmanr(frame["amount"], frame["rank"]).statistic,
            stats.rankdata(frame["usual"]),
            stats.chi2_contingency(pd.crosstab(frame["region"], frame["items"])).pvalue,
            signal.lfilter([0.5, 0.5], [1], frame["amount"]),
            linalg.qr(features, overwrite_a=True, mode="economic")[1],
            features,
        )

    compare(work, "factorize", "crosstab", "numpy.argsort")


def test_pytorch():
    import torch

    def work(frame):
        features, labels = scaled(frame)
        inputs = torch.from_numpy(features)
        inputs.clamp_(-3, 3)
        assert features.max() == 3
        torch.manual_seed(0)
        model = torch.nn.Linear(len(FEATURES), 1)
        for _ in range(10):
            model.zero_grad()
            scores = model(inputs)[:, 0]
            torch.binary_cross_entropy_with_logits(
                scores, torch.from_numpy(labels)
            ).mean().backward()
            for weights in model.parameters():
                weights.data -= 2 * weights.grad
        assert_learnt(predicted := scores.sigmoid().detach().numpy(), frame)
        return features, pd.Series(predicted, copy=False).groupby(frame["shop"]).mean()

    compare(work, "DataFrame.std", "SeriesGroupBy.mean")


def test_tensorflow():
    import tensorflow as tf

    def work(frame):
        features, labels = scaled(frame)
        weights, bias = tf.Variable(tf.zeros([len(FEATURES), 1])), tf.Variable(0.0)
        for batch, truth in tf.data.Dataset.from_tensor_slices((features, labels)).batch(10_000):
            with tf.GradientTape() as tape:
                losses = tf.nn.sigmoid_cross_entropy_with_logits(
                    truth, (batch @ weights)[:, 0] + bias
                )
                loss = tf.reduce_mean(losses)
            for variable in zip([weights, bias], tape.gradient(loss, [weights, bias]), strict=True):
                variable[0].assign_sub(2 * variable[1])
        assert_learnt(predicted := tf.sigmoid(features @ weights + bias).numpy()[:, 0], frame)
        direct = tf.convert_to_tensor(frame[["amount", "usual"]]).numpy()
        return direct, pd.Series(predicted).groupby(frame["shop"]).mean()

    compare(work, "DataFrame.std", "SeriesGroupBy.mean")


def test_jax():
    import jax

    def predict(weights, features):
        return jax.nn.sigmoid(features @ weights[1:] + weights[0])

    @jax.jit
    def step(weights, features, labels):
        slope = jax.grad(lambda it: ((predict(it, features) - labels) ** 2).mean())(weights)
        return weights - 5 * slope

    def work(frame):
        features, labels = map(jax.device_put, scaled(frame))
        weights = jax.numpy.zeros(len(FEATURES) + 1)
        for _ in range(10):
            weights = step(weights, features, labels)
        assert_learnt(predicted := np.asarray(predict(weights, features)), frame)
        return pd.Series(predicted, copy=False).groupby(frame["shop"]).mean()

    compare(work, "DataFrame.std", "SeriesGroupBy.mean")
