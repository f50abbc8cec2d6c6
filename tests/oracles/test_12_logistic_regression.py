import math
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, special, stats
from sklearn.linear_model import LogisticRegression

from autograder.authoring.variants import Drawer
from autograder.notebooks.source import read_source

NOTEBOOK = Path(__file__).parents[2] / "solutions/12_logistic_regression/logistic_regression.ipynb"

# The bioassay of Racine et al. (1986): five animals at each log dose.
DOSE_X = sm.add_constant(np.repeat([-0.86, -0.30, -0.05, 0.73], 5))
DOSE_Y = np.concatenate([np.arange(5) < deaths for deaths in [0, 1, 3, 5]]).astype(int)


def fit(ours, *model):
    def log_density(w):
        return ours.logistic_log_posterior(w, *model)

    def derivatives(w):
        return ours.logistic_derivatives(w, *model)

    mode = ours.newton_path(log_density, derivatives, np.zeros(model[0].shape[1]), 10)[-1]
    return log_density, mode, *ours.laplace_approximation(log_density(mode), derivatives(mode)[1])


def on_grid(ours, log_density, intercepts, slopes):
    shares = ours.two_weight_grid(log_density, intercepts, slopes).ravel()
    points = np.stack(np.meshgrid(intercepts, slopes, indexing="ij"), axis=-1).reshape(-1, 2)
    mean = shares @ points
    return points, shares, mean, np.sqrt(shares @ (points - mean) ** 2)


def test_the_flights(ours):
    assert (len(ours.o_ring_y), sum(ours.o_ring_y), min(ours.o_ring_temperatures)) == (23, 7, 53)


@pytest.mark.parametrize("scale", [1, 300])
def test_chances_and_log_posterior_agree_with_scipy(ours, rng, scale):
    X, w, y = rng.normal(size=(40, 3)), scale * rng.normal(size=3), rng.integers(0, 2, 40)
    assert ours.logistic_chances(X, w) == pytest.approx(special.expit(X @ w), rel=1e-9, abs=1e-300)
    prior = np.sum(stats.norm.logpdf(w, 0, 1.7) - stats.norm.logpdf(0, 0, 1.7))
    expected = special.log_expit((2 * y - 1) * (X @ w)).sum() + prior
    assert ours.logistic_log_posterior(w, X, y, 1.7) == pytest.approx(expected)


def test_derivatives_agree_with_statsmodels(ours, rng):
    X, w, y = rng.normal(size=(40, 3)), rng.normal(size=3), rng.integers(0, 2, 40)
    gradient, hessian = ours.logistic_derivatives(w, X, y, math.inf)
    assert gradient == pytest.approx(sm.Logit(y, X).score(w))
    assert hessian == pytest.approx(sm.Logit(y, X).hessian(w))


def test_flat_priors_give_the_reference_fits(ours):
    flights = sm.add_constant(ours.o_ring_temperatures)
    for X, y, reference in [
        (DOSE_X, DOSE_Y, [0.846580, 7.748817, 1.019085, 4.872768]),
        (flights, ours.o_ring_y, [15.042902, -0.232163, 7.378636, 0.108237]),
    ]:
        _, mode, covariance, _ = fit(ours, X, y, math.inf)
        assert [*mode, *np.sqrt(np.diag(covariance))] == pytest.approx(reference, abs=1e-6)
        assert covariance == pytest.approx(sm.Logit(y, X).fit(disp=False).cov_params())


def test_a_normal_prior_is_scikit_learns_penalty_even_when_separated(ours):
    for y in [ours.o_ring_y, 1 * (ours.o_ring_temperatures < 65)]:
        model = LogisticRegression(fit_intercept=False, tol=1e-10).fit(2.5 * ours.o_ring_X, y)
        assert fit(ours, ours.o_ring_X, y, 2.5)[1] == pytest.approx(2.5 * model.coef_[0], abs=1e-5)


def test_the_o_ring_posterior_by_every_route(ours, rng):
    log_density, mode, covariance, log_volume = fit(ours, ours.o_ring_X, ours.o_ring_y, 2.5)
    assert mode == pytest.approx([-1.087196, -1.964342], abs=1e-6)
    assert np.sqrt(np.diag(covariance)) == pytest.approx([0.541562, 0.886265], abs=1e-6)

    points, shares, mean, sd = on_grid(
        ours, log_density, np.linspace(-7, 4, 56), np.linspace(-12, 4, 81)
    )
    assert [*mean, *sd] == pytest.approx([-1.185725, -2.284821, 0.571956, 0.966250], abs=1e-5)
    assert shares @ special.expit(points @ [1, -3.9]) == pytest.approx(0.980870, abs=1e-5)
    constant = math.log(2 * math.pi * 2.5**2)
    volume = log_density(points[shares.argmax()]) - math.log(shares.max() / 0.2**2)
    assert volume - constant == pytest.approx(-13.181174, abs=1e-5)
    assert log_volume == pytest.approx(volume, abs=0.1)

    draws = ours.importance_resample(log_density, mode, 2.25 * covariance, 20_000, 20_000, rng)
    assert [*draws.mean(axis=0), *draws.std(axis=0)] == pytest.approx([*mean, *sd], abs=0.04)


def test_the_bioassay_posterior(ours):
    points, shares, mean, sd = on_grid(
        ours,
        lambda w: ours.logistic_log_posterior(w, DOSE_X, DOSE_Y, math.inf),
        np.linspace(-6, 14, 201),
        np.linspace(-5, 90, 151),
    )
    assert [*mean, *sd] == pytest.approx([1.314707, 11.635556, 1.102076, 5.773096], rel=1e-3)
    rising = points[:, 1] > 0
    ld50 = -points[rising, 0] / points[rising, 1]
    order = np.argsort(ld50)
    quantiles = np.interp([0.025, 0.5, 0.975], shares[rising][order].cumsum(), ld50[order])
    assert quantiles == pytest.approx([-0.276, -0.112, 0.103], abs=0.003)


def test_laplace_on_a_gamma_density_is_stirlings_formula(ours):
    # x**n * exp(-x) peaks at n, and its area is n factorial.
    n = 50
    covariance, log_volume = ours.laplace_approximation(n * math.log(n) - n, np.array([[-1 / n]]))
    assert covariance[0, 0] == pytest.approx(n)
    assert log_volume == pytest.approx(special.gammaln(n + 1) - 1 / (12 * n), abs=1e-6)


def test_importance_weights_against_a_closed_form(ours, rng):
    # For N(1, 1) proposed from N(0, 1), the effective share of the draws tends to 1 / e.
    x = rng.normal(size=200_000)
    weights, size = ours.importance_weights(stats.norm.logpdf(x, 1) - 900, stats.norm.logpdf(x))
    assert weights @ x == pytest.approx(1, abs=0.02)
    assert size / len(x) == pytest.approx(1 / math.e, rel=0.06)


def test_separation_agrees_with_a_linear_programme(ours, rng):
    for _ in range(100):
        x = rng.permutation([-2, 2, *rng.integers(-2, 3, 3)])
        y = rng.integers(0, 2, 5)
        signed = (2 * y - 1)[:, None] * np.column_stack([np.ones(5), x])
        best = optimize.linprog(-signed.sum(axis=0), -signed, np.zeros(5), bounds=(-1, 1))
        line = ours.separating_line(x, y)
        assert (line is not None) == (best.fun < -1e-9)
        if line is not None:
            assert (signed @ line).min() >= 0 < (signed @ line).max()


@pytest.mark.parametrize("seed", range(10))
def test_the_applied_keys_agree_with_scipy(seed):
    drawer = Drawer([read_source(NOTEBOOK)])
    case = drawer.case(*drawer.applied[0], seed)
    key = drawer.keys({"stress_call": case})["stress_call"]
    nodes, mass = special.roots_hermitenorm(120)
    a, b, mass = 2.5 * nodes[:, None], 2.5 * nodes, np.outer(mass, mass)

    def risk(setting):
        return special.expit(a + b * (setting - case["centre"]) / case["scale"])

    for setting, tried, failed in case["trials"]:
        mass *= stats.binom.pmf(failed, tried, risk(setting))
    one = np.average(risk(case["setting"]), weights=mass)
    some = np.average(stats.binom.sf(0, case["pieces"], risk(case["setting"])), weights=mass)
    assert [key["one"], key["any"]] == pytest.approx([one, some], rel=0.01)
    assert key["accept"] == (some < case["limit"])
    assert abs(math.log(some / case["limit"])) > 0.08
