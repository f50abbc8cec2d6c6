from pathlib import Path

import numpy as np
import pytest
from scipy import optimize, special, stats
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB, MultinomialNB

from autograder.authoring.variants import Drawer
from autograder.notebooks.source import read_source

NOTEBOOK = Path(__file__).parents[2] / "solutions/06_naive_bayes/naive_bayes.ipynb"
SPECIES = ["Adelie", "Chinstrap", "Gentoo"]
BIRD = [45.0, 17.0, 200.0, 4200.0]


@pytest.fixture
def penguins(ours):
    return ours.penguin_rows, ours.penguin_species


def fitted(ours, X, y):
    model = ours.NaiveBayes()
    model.fit(X, y)
    return model


def table(forecasts, labels=SPECIES):
    return np.array([[forecast[label] for label in labels] for forecast in forecasts])


@pytest.mark.parametrize(("x", "mean", "sd"), [(45, 38.8, 2.6), (0, 0, 1e-8), (-9000, 3, 2)])
def test_log_density_agrees_with_scipy(ours, x, mean, sd):
    assert ours.gaussian_log_density(x, mean, sd**2) == pytest.approx(
        stats.norm.logpdf(x, mean, sd)
    )


def test_class_statistics_agree_with_scikit_learn(ours, penguins):
    guide, library = ours.class_statistics(*penguins), GaussianNB(var_smoothing=0).fit(*penguins)
    assert [guide[h]["prior"] for h in SPECIES] == pytest.approx([151 / 342, 68 / 342, 123 / 342])
    np.testing.assert_allclose([guide[h]["means"] for h in SPECIES], library.theta_)
    np.testing.assert_allclose([guide[h]["variances"] for h in SPECIES], library.var_)


def test_the_penguins_reference_values(ours, penguins):
    X, y = penguins
    model = fitted(ours, X, y)
    expected = {"Adelie": 0.128731, "Chinstrap": 0.861812, "Gentoo": 0.009457}
    assert model.predict_proba([BIRD])[0] == pytest.approx(expected, abs=1e-6)
    assert np.sum(np.array(model.predict(X)) == y) == 332
    left_out = table(ours.held_out_forecasts(ours.NaiveBayes, X, y, folds=342))
    assert np.sum(np.array(SPECIES)[left_out.argmax(axis=1)] == y) == 332


def test_features_of_unlike_scale_agree_with_scikit_learn_without_its_floor(ours):
    X, y = load_breast_cancer(return_X_y=True)
    found = table(fitted(ours, X.tolist(), y.tolist()).predict_proba(X.tolist()), [0, 1])
    expected = GaussianNB(var_smoothing=0).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(found, expected, atol=1e-9)
    floored = GaussianNB().fit(X, y).predict_proba(X)
    assert abs(found - floored).max() == pytest.approx(0.9998, abs=1e-4)


@pytest.mark.parametrize("value", [0.1, 0.3, 7.0])
def test_a_feature_that_never_varies_changes_nothing(ours, penguins, value):
    X, y = penguins
    padded = fitted(ours, [[*row, value] for row in X], y).predict_proba([[*BIRD, value]])
    assert padded[0] == pytest.approx(fitted(ours, X, y).predict_proba([BIRD])[0])


@pytest.mark.parametrize("alpha", [0.2, 1.0])
def test_text_agrees_with_scikit_learn(ours, alpha):
    counts, y = np.random.default_rng(0).poisson(0.8, (10, 6)), np.arange(10) % 3
    vocabulary = list("abcdef")
    texts = [np.repeat(vocabulary, row).tolist() for row in counts]
    library = MultinomialNB(alpha=alpha).fit(counts, y)
    chances = {h: ours.smoothed_word_chances(texts[h::3], vocabulary, alpha) for h in range(3)}
    expected = np.exp(library.feature_log_prob_)
    np.testing.assert_allclose(table(chances.values(), vocabulary), expected)
    found = [ours.classify_message(text, {0: 0.4, 1: 0.3, 2: 0.3}, chances) for text in texts]
    np.testing.assert_allclose(table(found, range(3)), library.predict_proba(counts))


def test_held_out_forecasts_and_their_loss_agree_with_scikit_learn(ours, penguins):
    X, y = penguins
    folds = PredefinedSplit(np.arange(len(y)) % 10)
    expected = cross_val_predict(
        GaussianNB(var_smoothing=0), X, y, cv=folds, method="predict_proba"
    )
    forecasts = ours.held_out_forecasts(ours.NaiveBayes, X, y)
    np.testing.assert_allclose(table(forecasts), expected, atol=1e-10)
    assert ours.log_loss(forecasts, y) == pytest.approx(metrics.log_loss(y, expected))


def test_calibration_agrees_with_scikit_learn(ours):
    rng = np.random.default_rng(0)
    chances = rng.beta(5, 1, 300)
    outcomes = rng.random(300) < chances**2
    promised, delivered, counts = np.transpose(ours.calibration_table(chances, outcomes))
    np.testing.assert_allclose(
        [delivered, promised], calibration_curve(outcomes, chances, n_bins=10, strategy="uniform")
    )
    assert counts.tolist() == [n for n in np.histogram(chances, 10, (0, 1))[0] if n]


def test_duplicated_evidence_is_what_copied_columns_do(ours, penguins):
    X, y = penguins
    library = GaussianNB(var_smoothing=0).fit(np.tile(X, 3), y)
    prior = dict(zip(SPECIES, library.class_prior_, strict=True))
    thrice = ours.duplicated_evidence(prior, fitted(ours, X, y).predict_proba([BIRD])[0], 3)
    np.testing.assert_allclose(table([thrice]), library.predict_proba([BIRD * 3]))


def test_the_best_weight_agrees_with_an_optimiser(ours):
    X, y = load_breast_cancer(return_X_y=True)
    library = GaussianNB(var_smoothing=0).fit(X[::2], y[::2])
    log_prior, truth = np.log(library.class_prior_), y[1::2]
    logs = library.predict_joint_log_proba(X[1::2]) - log_prior

    def loss(weight):
        return -special.log_softmax(log_prior + weight * logs, axis=1)[
            range(len(truth)), truth
        ].sum()

    best = optimize.minimize_scalar(loss, bounds=(0, 2)).x
    assert ours.best_evidence_weight(log_prior, logs, truth) == pytest.approx(best, abs=0.01)


@pytest.mark.parametrize("seed", range(12))
def test_the_counterfeit_keys_agree_with_scikit_learn(seed):
    drawer = Drawer([read_source(NOTEBOOK)])
    case = drawer.case(*drawer.applied[0], seed)
    key = drawer.keys({"counterfeit_call": case})["counterfeit_call"]
    X = np.array(case["genuine"] + case["fake"])
    y = [0] * len(case["genuine"]) + [1] * len(case["fake"])
    (twins,) = np.argwhere(np.triu(np.corrcoef(X.T), 1) > 0.9)
    for dropped in twins:
        model = GaussianNB(priors=[1 - case["base_rate"], case["base_rate"]], var_smoothing=0)
        model.fit(np.delete(X, dropped, axis=1), y)
        chance = model.predict_proba([np.delete(case["new"], dropped)])[0, 1]
        assert key["chance"] == pytest.approx(chance)
        assert key["send_back"] == (chance > case["threshold"])
        assert abs(chance - case["threshold"]) > 0.05
