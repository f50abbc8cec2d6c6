from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy import optimize, stats
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss, mean_pinball_loss

from autograder.authoring.variants import Drawer
from autograder.notebooks.source import read_source

NOTEBOOK = Path(__file__).parents[2] / "solutions/10_decisions/decisions.ipynb"


def beta_8_4(cells):
    edges = np.linspace(0, 1, cells + 1)
    return (edges[1:] + edges[:-1]) / 2, np.diff(stats.beta.cdf(edges, 8, 4))


@pytest.mark.parametrize(
    "loss, best",
    [
        (lambda said, truth: (said - truth) ** 2, 2 / 3),
        (lambda said, truth: abs(said - truth), 0.676196),
        (lambda said, truth: max(3 * (truth - said), said - truth), 0.763597),
    ],
)
def test_the_best_estimates_of_a_beta(ours, loss, best):
    values, chances = beta_8_4(500)
    estimate, expected = ours.least_loss_estimate(values, chances, loss, values[300:400])
    assert estimate == pytest.approx(best, abs=0.0011)
    exact = stats.beta(8, 4).expect(lambda truth: loss(estimate, truth))
    assert expected == pytest.approx(exact, rel=1e-4)


@pytest.mark.parametrize("under, best", [(1, 0.676196), (3, 0.763597)])
def test_the_quantiles_of_a_beta(ours, under, best):
    assert ours.cost_quantile(*beta_8_4(200_000), under, 1) == pytest.approx(best, abs=4e-6)


def test_the_quantile_minimises_the_pinball_loss(ours, rng):
    values, chances = rng.normal(size=30), rng.dirichlet(np.ones(30))
    pinball = [
        mean_pinball_loss(values, np.full(30, value), sample_weight=chances, alpha=2 / 7)
        for value in values
    ]
    assert ours.cost_quantile(values, chances, 2, 5) == values[np.argmin(pinball)]


def test_the_bakery(ours):
    chances = np.array(ours.count_forecast(41, 6, 1, 60))
    assert ours.best_stock(chances, 2, 5) == pytest.approx((7, 14.984399), abs=1e-6)
    loaves = np.arange(len(chances))
    payoffs = 5 * np.minimum(loaves[:, None], loaves) - 2 * loaves[:, None]
    assert ours.perfect_information_value(chances, payoffs) == pytest.approx(5.515601, abs=1e-6)


@pytest.mark.parametrize("salvage", [-1.5, 0, 2.5])
def test_the_stock_against_scipy(ours, salvage):
    demand = stats.binom(40, 0.3)
    stock = demand.ppf(4 / (7 - salvage))
    profit = demand.expect(
        lambda k: 7 * np.minimum(k, stock) + salvage * np.maximum(stock - k, 0) - 3 * stock
    )
    found = ours.best_stock(demand.pmf(np.arange(41)), 3, 7, salvage)
    assert found == pytest.approx((stock, profit))


@pytest.mark.parametrize("fee", [1, 10, 23, 24, 50])
def test_the_band_gives_the_cheapest_choice_in_exact_fractions(ours, fee):
    low, high = ours.referral_band(Fraction(30), Fraction(120), Fraction(fee))
    for p in (Fraction(k, 600) for k in range(601)):
        carry_on, act = 120 * p, 30 * (1 - p)
        paid = carry_on if p <= low else act if p >= high else fee
        assert paid == min(carry_on, act, fee)


@pytest.mark.parametrize("tasters", [1, 4, 5, 35])
def test_a_tasting_against_the_beta_binomial(ours, tasters):
    shares, chances = beta_8_4(4000)
    payoffs, liked = np.array([0 * shares, 10_000 * (shares - 0.5)]), np.arange(tasters + 1)
    gains = 10_000 * np.maximum((8 + liked) / (12 + tasters) - 0.5, 0)
    exact = stats.betabinom.pmf(liked, tasters, 8, 4) @ gains - 10_000 / 6
    likelihoods = stats.binom.pmf(liked, tasters, shares[:, None])
    found = ours.sample_information_value(chances, payoffs, likelihoods)
    assert found == pytest.approx(exact, abs=1e-3)


def test_the_brier_parts_against_scikit_learn(ours, rng):
    forecasts = rng.choice([0.15, 0.45, 0.85], 500, p=[0.5, 0.2, 0.3])
    outcomes = rng.binomial(1, forecasts**1.5)
    seen, said = calibration_curve(outcomes, forecasts, n_bins=10, strategy="uniform")
    counts = np.unique(forecasts, return_counts=True)[1]
    assert ours.brier_parts(forecasts, outcomes) == pytest.approx(
        {
            "brier": brier_score_loss(outcomes, forecasts),
            "reliability": np.average((said - seen) ** 2, weights=counts),
            "resolution": np.cov(seen, fweights=counts, ddof=0).item(),
            "uncertainty": outcomes.var(),
        }
    )


@pytest.mark.parametrize("outcome", [0, 4, 8, 9, 20])
def test_the_ranked_score_is_half_the_squared_energy_distance(ours, rng, outcome):
    chances = rng.dirichlet(np.ones(9))
    distance = stats.energy_distance(np.arange(9), [outcome], chances)
    assert ours.ranked_probability_score(chances, outcome) == pytest.approx(distance**2 / 2)


@pytest.mark.parametrize("chance, odds", [(2 / 3, 1), (0.3, 4), (0.1, 2)])
def test_kelly_for_two_outcomes(ours, chance, odds):
    found = ours.kelly_fraction(np.array([odds, -1]), np.array([chance, 1 - chance]))
    assert found == pytest.approx(max(0, chance - (1 - chance) / odds), abs=1e-8)


def test_kelly_against_an_optimiser(ours):
    returns, chances = np.array([-1, -0.2, 0.4, 3]), np.array([0.2, 0.3, 0.3, 0.2])
    best = optimize.minimize_scalar(lambda f: -chances @ np.log1p(f * returns), bounds=(0, 1))
    assert ours.kelly_fraction(returns, chances) == pytest.approx(best.x, abs=1e-5)


@pytest.mark.parametrize("seed", range(10))
def test_the_spares_keys_agree_with_scipy(seed):
    drawer = Drawer([read_source(NOTEBOOK)])
    case = drawer.case(*drawer.applied[0], seed)
    key = drawer.keys({"spares_call": case})["spares_call"]
    rate = case["rate"] + len(case["failures"])
    need = stats.nbinom(case["shape"] + sum(case["failures"]), rate / (rate + case["months"]))
    stock = need.ppf((case["rush"] - case["cost"]) / (case["rush"] - case["refund"]))
    k = np.arange(1000)
    bills = case["cost"] * stock + np.where(k > stock, case["rush"], case["refund"]) * (k - stock)
    worth = need.pmf(k) @ bills - case["cost"] * need.mean()
    assert key == {"stock": stock, "worth": pytest.approx(worth), "accept": worth > case["fee"]}
    assert abs(np.log(worth / case["fee"])) > 0.08
