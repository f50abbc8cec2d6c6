from pathlib import Path

import arviz as az
import numpy as np
import pytest
from scipy import optimize, special, stats

from autograder.authoring.variants import Drawer
from autograder.notebooks.source import read_source

NOTEBOOK = Path(__file__).parents[2] / "solutions/18_model_checking/model_checking.ipynb"

# The cars' polynomials of degree 0, 1 and 2: log evidence, and exact leave-one-out elpd.
CARS = [(-258.1910, -255.6425), (-212.0308, -208.6071), (-212.5137, -208.0332)]

pytestmark = pytest.mark.filterwarnings("ignore:Estimated shape parameter")


def joint_log_density(y, cov):
    return stats.multivariate_normal(cov=cov).logpdf(y)


def left_out(y, cov):
    """Each forecast is the density of all the data over that of the rest."""
    whole = joint_log_density(y, cov)
    rests = ~np.eye(len(y), dtype=bool)
    return np.array([whole - joint_log_density(y[r], cov[np.ix_(r, r)]) for r in rests])


def car_model(ours, degree):
    X = np.vander(ours.car_speeds, degree + 1, increasing=True)
    prior = np.diag(np.square([20, 5, 0.5][: degree + 1]))
    return X, prior, X @ prior @ X.T + 225 * np.eye(50)


def car_table(ours, degree, size, rng):
    X, prior, joint = car_model(ours, degree)
    gain = prior @ X.T @ np.linalg.inv(joint)
    cov = prior - gain @ X @ prior
    draws = rng.multivariate_normal(gain @ ours.car_distances, (cov + cov.T) / 2, size)
    return stats.norm.logpdf(ours.car_distances, draws @ X.T, 15)


def arviz_loo(table):
    return az.loo(az.from_dict({"log_likelihood": {"y": table[None]}}), reff=1)


def test_the_record_is_the_one_that_the_prompts_describe(ours):
    days = ours.seattle_days
    assert (len(days), days.sum(), np.count_nonzero(np.diff(days))) == (1461, 623, 408)


def test_replicates_and_tail_shares_are_beta_binomial(ours, rng):
    replicates = ours.replicate_wet_days(2, 5, 10, 20_000, rng)
    law = stats.betabinom(10, 2, 5)
    for wet in [0, 3, 7]:
        shares = ours.predictive_tail_shares(np.arange(10) < wet, replicates, np.sum)
        assert shares == pytest.approx([law.cdf(wet), law.sf(wet - 1)], abs=0.012)


def test_pit_values_are_uniform_only_for_the_right_forecast(ours, rng):
    rates = rng.uniform(0.3, 4, 1500)
    observed, replicates = rng.poisson(rates), rng.poisson(rates, (400, 1500))
    places = ours.randomized_pit(observed, replicates, rng)
    assert stats.kstest(places, "uniform").pvalue > 0.001
    for i in range(20):
        low, high = (
            stats.percentileofscore(replicates[:, i], observed[i], kind) / 100
            for kind in ["strict", "weak"]
        )
        assert low - 1e-12 <= places[i] <= high + 1e-12
    assert stats.kstest(ours.randomized_pit(2 * observed, replicates, rng), "uniform").pvalue < 1e-9


def test_lppd_and_waic_match_scipy(ours):
    table = ours.car_log_likelihood()
    lppd = special.logsumexp(table, axis=0, b=1 / len(table))
    assert ours.pointwise_log_density(table) == pytest.approx(lppd)
    scores, penalties = ours.waic_scores(table)
    variances = stats.moment(table, 2)
    assert penalties == pytest.approx(variances) and scores == pytest.approx(lppd - variances)
    assert scores.sum() == pytest.approx(-208.6012, abs=0.3)


@pytest.mark.parametrize("degree", range(3))
def test_reweighting_matches_refitting(ours, rng, degree):
    *_, joint = car_model(ours, degree)
    exact = left_out(ours.car_distances, joint)
    evidence = joint_log_density(ours.car_distances, joint)
    assert (evidence, exact.sum()) == pytest.approx(CARS[degree], abs=1e-4)
    table = car_table(ours, degree, 20_000, rng)
    assert ours.importance_loo(table)[0] == pytest.approx(exact, abs=0.05)
    if degree == 1:
        assert ours.waic_scores(table)[0].sum() == pytest.approx(-208.6012, abs=0.08)


def test_eight_schools(ours, rng):
    y, errors = np.array([[28, 8, -3, 7, -1, 1, 18, 12], [15, 10, 16, 11, 9, 11, 10, 18]])
    # Draws from the prior, resampled by their likelihood, and then each school's effect given them.
    mu, tau = rng.normal(0, 5, (400_000, 1)), abs(5 * rng.standard_cauchy((400_000, 1)))
    weights = special.softmax(stats.norm.logpdf(y, mu, np.hypot(tau, errors)).sum(axis=1))
    kept = rng.choice(len(mu), 100_000, p=weights)
    share = tau[kept] ** 2 / (tau[kept] ** 2 + errors**2)
    effects = rng.normal(mu[kept] + share * (y - mu[kept]), errors * np.sqrt(share))
    table = stats.norm.logpdf(y, effects, errors)
    theirs = arviz_loo(table)
    smoothed = theirs.log_weights.squeeze().values.T
    scores, sizes = ours.importance_loo(table, smoothed)
    assert scores == pytest.approx(theirs.elpd_i.values)
    assert scores.sum() == pytest.approx(-30.7419, abs=0.04)  # Seeds differ by about 0.01.
    assert sizes == pytest.approx(1 / np.sum(special.softmax(smoothed, axis=0) ** 2, axis=0))
    assert ours.importance_loo(table)[0].sum() == pytest.approx(-30.7419, abs=0.1)


def test_the_lead_its_error_and_the_blend_match_arviz(ours, rng):
    fits = {degree: arviz_loo(car_table(ours, degree, 2000, rng)) for degree in range(3)}
    scores = np.array([fit.elpd_i.values for fit in fits.values()])
    theirs = az.compare(fits, round_to="none")
    for degree in fits:
        lead, error = ours.elpd_difference(scores[degree], scores[theirs.index[0]])
        assert lead == pytest.approx(theirs.loc[degree, "elpd_diff"])
        # ArviZ's variance divides by n - 1.
        assert error * np.sqrt(50 / 49) == pytest.approx(theirs.loc[degree, "dse"])
    weights = ours.stacking_weights(scores, 5000)
    assert weights == pytest.approx(theirs.sort_index()["weight"].values, abs=0.01)


@pytest.mark.parametrize(("estimate", "error"), [(5, 2), (-9, 1.5), (0.4, 1)])
def test_the_factor_and_its_ceiling_match_an_optimiser(ours, estimate, error):
    def log_factor(prior_sd):
        with_effect, without = stats.norm.logpdf(estimate, 0, [np.hypot(error, prior_sd), error])
        return with_effect - without

    best = optimize.minimize_scalar(lambda sd: -log_factor(sd), bounds=(0, 50))
    assert ours.effect_log_bayes_factor(estimate, error, 3) == pytest.approx(
        [log_factor(3), -best.fun], abs=1e-8
    )


def test_the_factor_for_the_curve_is_the_ratio_of_evidences(ours):
    *_, joint = car_model(ours, 1)
    squares = ours.car_speeds**2
    pull = np.linalg.solve(joint, squares)
    precision = pull @ squares
    estimate = pull @ ours.car_distances / precision
    factor, _ = ours.effect_log_bayes_factor(estimate, precision**-0.5, 0.5)
    assert factor == pytest.approx(CARS[2][0] - CARS[1][0], abs=2e-4)


@pytest.mark.parametrize("seed", range(10))
def test_the_pooling_keys_agree_with_scipy(seed):
    drawer = Drawer([read_source(NOTEBOOK)])
    case = drawer.case(*drawer.applied[0], seed)
    key = drawer.keys({"pooling_call": case})["pooling_call"]
    y = np.concatenate(case["readings"]) - case["prior_mean"]
    group = np.repeat(range(3), [len(row) for row in case["readings"]])
    noise, prior = case["noise_sd"] ** 2 * np.eye(len(y)), case["prior_sd"] ** 2
    gaps = left_out(y, noise + prior * (group[:, None] == group)) - left_out(y, noise + prior)
    error = len(y) * stats.sem(gaps, ddof=0)
    assert [key["lead"], key["error"]] == pytest.approx([gaps.sum(), error])
    assert key["separate"] == (gaps.sum() > 2 * error)
