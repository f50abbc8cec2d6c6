from pathlib import Path

import numpy as np
import pytest
from scipy import integrate, optimize, stats
from statsmodels.stats.meta_analysis import combine_effects

from autograder.authoring.variants import Drawer
from autograder.notebooks.source import read_source

NOTEBOOK = Path(__file__).parents[2] / "solutions/17_hierarchical/hierarchical.ipynb"

Y = np.array([28.0, 8, -3, 7, -1, 1, 18, 12])
ERRORS = np.array([15.0, 10, 16, 11, 9, 11, 10, 18])
TAUS = np.arange(0.025, 100, 0.05)

# Posterior means of mu, tau and the first school: by quadrature, and from posteriordb's
# eight_schools-eight_schools_noncentered with its Monte Carlo errors (stan-dev/posteriordb at
# e354533, under posterior_database/reference_posteriors/summary_statistics/mean/mean).
QUADRATURE = [4.3968, 3.5977, 6.2119]
PUBLISHED = np.array([4.4105, 3.6021, 6.1505])
PUBLISHED_ERRORS = np.array([0.0330, 0.0319, 0.0557])


@pytest.fixture
def grid(ours):
    """The chance of each tau, the mean and sd of mu there, and the log evidence."""
    fits = [ours.population_given_spread(Y, ERRORS, tau, 0, 5) for tau in TAUS]
    means, sds, logs = np.transpose(fits)
    weights = stats.halfcauchy.pdf(TAUS, scale=5) * np.exp(logs) * 0.05
    return weights / weights.sum(), means, sds, np.log(weights.sum())


def scipy_given_spread(y, errors, tau, mu_sd):
    """The density of y, and the mean and the covariance of the groups' true effects."""
    prior = tau**2 * np.eye(len(y)) + mu_sd**2
    cov = prior + np.diag(errors**2)
    gain = prior @ np.linalg.inv(cov)
    return stats.multivariate_normal.pdf(y, cov=cov), gain @ y, prior - gain @ prior


def assert_agrees(ess, chains):
    """Chains of mu, tau and the first school match both references, within Monte Carlo error."""
    means = np.array([x.mean() for x in chains])
    errors = np.array([x.std() / np.sqrt(ess(x)) for x in chains])
    assert np.all(errors < 0.3)
    assert np.all(abs(means - QUADRATURE) < 4 * errors)
    assert np.all(abs(means - PUBLISHED) < 4 * np.hypot(errors, PUBLISHED_ERRORS))


def test_the_data(ours):
    assert np.array_equal([ours.school_effects, ours.school_errors], [Y, ERRORS])
    assert (len(ours.radon_logs), len(set(ours.radon_counties))) == (766, 85)


def test_complete_pooling_is_a_fixed_effect_meta_analysis(ours):
    fit = combine_effects(Y, ERRORS**2)
    expected = fit.mean_effect_fe, fit.sd_eff_w_fe, fit.q
    assert ours.complete_pooling(Y, ERRORS) == pytest.approx(expected)


def test_partial_pooling_against_a_grid(ours):
    thetas = np.linspace(-60, 80, 2801)[:, None]
    mass = stats.norm.pdf(thetas, 8, 5) * stats.norm.pdf(Y, thetas, ERRORS)
    mass /= mass.sum(axis=0)
    means = np.sum(mass * thetas, axis=0)
    sds = np.sum(mass * (thetas - means) ** 2, axis=0) ** 0.5
    np.testing.assert_allclose(ours.partial_pooling(Y, ERRORS, 8, 5), [means, sds])


@pytest.mark.parametrize("errors", [ERRORS, ERRORS / 3])
def test_empirical_bayes_against_an_optimiser(ours, errors):
    best = optimize.minimize(
        lambda p: -stats.norm.logpdf(Y, p[0], np.hypot(p[1], errors)).sum(), [5, 5], tol=1e-9
    )
    found = ours.empirical_bayes(Y, errors, np.arange(0, 15, 0.01))
    assert found == pytest.approx([best.x[0], abs(best.x[1])], abs=0.01)


def test_the_grid_against_the_reference_and_the_published_posterior(ours, grid):
    chances, means, sds, log_evidence = grid
    firsts = [ours.partial_pooling(Y, ERRORS, *at)[0][0] for at in zip(means, TAUS, strict=True)]
    found = np.array([means, TAUS, firsts]) @ chances
    assert found == pytest.approx(QUADRATURE, abs=2e-4)
    assert np.all(abs(found - PUBLISHED) < 2 * PUBLISHED_ERRORS)
    assert np.sqrt(chances @ (sds**2 + means**2) - found[0] ** 2) == pytest.approx(3.3177, abs=1e-4)
    assert np.sqrt(chances @ TAUS**2 - found[1] ** 2) == pytest.approx(3.220, abs=1e-3)
    assert chances[TAUS < 1].sum() == pytest.approx(0.1999, abs=1e-4)
    assert log_evidence == pytest.approx(-31.31135, abs=1e-5)


def test_exact_draws_against_scipy_quadrature(ours, grid, rng):
    def moments(tau):
        density, mean, cov = scipy_given_spread(Y, ERRORS, tau, 5)
        values = np.concatenate([[1, tau], mean, (cov + np.outer(mean, mean)).ravel()])
        return 1e14 * density / (1 + (tau / 5) ** 2) * values

    totals = integrate.quad_vec(moments, 0, 200, epsrel=1e-7)[0]
    totals /= totals[0]
    mean = totals[2:10]
    assert totals[1:3] == pytest.approx(QUADRATURE[1:], abs=1e-4)

    draws = ours.hierarchy_draws(Y, ERRORS, TAUS, *grid[:3], 200_000, rng)
    assert draws.mean(axis=0) == pytest.approx([QUADRATURE[0], totals[1], *mean], abs=0.05)
    cov = totals[10:].reshape(8, 8) - np.outer(mean, mean)
    np.testing.assert_allclose(np.cov(draws[:, 2:].T), cov, atol=0.6)


@pytest.fixture
def batting():
    """Each player's hits in his first 45 turns, and his average for the rest of the season."""
    path = NOTEBOOK.parents[1] / "03_beta_binomial/batting.csv"
    return np.loadtxt(path, delimiter=",", skiprows=1, usecols=(1, 3)).T


def test_batting_with_no_pooling_and_complete_pooling(ours, batting):
    hits, later = batting
    errors = np.full(18, 0.066)
    alone = ours.partial_pooling(hits / 45, errors, 0.27, 1e6)[0]
    pooled = ours.complete_pooling(hits / 45, errors)[0]
    assert np.sum((alone - later) ** 2) == pytest.approx(0.0753, abs=1e-4)
    assert np.sum((pooled - later) ** 2) == pytest.approx(0.0243, abs=1e-4)


def test_batting_with_a_beta_population(ours, batting):
    """Under Beta(phi kappa, (1 - phi) kappa), a player keeps 45 / (45 + kappa) of his lead.

    So do normals with variances of 1 / 45 and 1 / kappa. The chapter has no binomial evidence, so
    SciPy weighs the populations: phi is uniform, and kappa > 1 has a density of kappa ** -2.5.
    """
    hits, later = batting
    nodes, widths = np.polynomial.legendre.leggauss(60)
    phi, tau = (x.ravel() for x in np.meshgrid((nodes + 1) / 2, (nodes + 1) / 2))
    likelihood = stats.betabinom.pmf(hits[:, None], 45, phi / tau**2, (1 - phi) / tau**2)
    weights = np.outer(widths, widths).ravel() * tau**2 * likelihood.prod(axis=0)
    weights /= weights.sum()
    errors = np.full(18, 45**-0.5)
    means = weights @ [
        ours.partial_pooling(hits / 45, errors, *at)[0] for at in zip(phi, tau, strict=True)
    ]
    found = [weights @ phi, means[0], means[-1]]
    assert found == pytest.approx([0.268567, 0.321702, 0.222064], abs=2e-6)
    assert np.sum((means - later) ** 2) == pytest.approx(0.0252, abs=1e-4)


def test_ranks_against_scipy(ours, rng):
    draws = rng.normal(Y, ERRORS, (500, 8))
    places = stats.rankdata(-draws, axis=1) - 1
    expected = (places[..., None] == np.arange(8)).mean(axis=0)
    np.testing.assert_allclose(ours.rank_chances(draws), expected)


@pytest.mark.parametrize("error", [0, 15])
def test_a_new_group_against_scipy(ours, rng, error):
    mus, taus = rng.normal(4, 3, 50), rng.gamma(2, 2, 50)
    expected = stats.norm.sf(10, mus, np.hypot(taus, error)).mean()
    assert ours.new_group_chance(mus, taus, 10, error) == pytest.approx(expected)


def test_the_centred_density_against_scipy(ours, rng):
    gaps = [
        stats.norm.logpdf(q[0], 0, 4)
        + stats.halfcauchy.logpdf(np.exp(q[1]), scale=7)
        + q[1]
        + stats.norm.logpdf(q[2:], q[0], np.exp(q[1])).sum()
        + stats.norm.logpdf(Y, q[2:], ERRORS).sum()
        - ours.centred_log_density(q, Y, ERRORS, 4, 7)
        for q in rng.normal(1, 2, (10, 10))
    ]
    assert np.ptp(gaps) < 1e-8


def test_the_readers_hmc_agrees(ours, solutions, rng):
    draws = solutions("15_hamiltonian").sample_hmc(
        lambda q: ours.non_centred_target(q, Y, ERRORS, 5, 5)[0],
        lambda q: ours.non_centred_target(q, Y, ERRORS, 5, 5)[1],
        np.zeros(10),
        2000,
        rng,
    )["draws"][None]
    mu, tau = draws[..., 0], np.exp(draws[..., 1])
    ess = solutions("14_diagnostics").effective_sample_size
    assert_agrees(ess, [mu, tau, mu + tau * draws[..., 2]])


def test_pymc_has_the_same_density_and_posterior(ours, solutions, monkeypatch):
    monkeypatch.setenv("PYTENSOR_FLAGS", "cxx=,blas__ldflags=")
    import pymc as pm

    with pm.Model():
        mu, tau, z = pm.Normal("mu", 0, 5), pm.HalfCauchy("tau", 5), pm.Normal("z", shape=8)
        pm.Normal("y", mu + tau * z, ERRORS, observed=Y)
        fit = pm.sample(
            600,
            tune=150,
            chains=1,
            random_seed=17,
            progressbar=False,
            compute_convergence_checks=False,
        )
    mu, tau, z = (fit.posterior[name].values for name in ["mu", "tau", "z"])
    ess = solutions("14_diagnostics").effective_sample_size
    assert_agrees(ess, [mu, tau, mu + tau * z[..., 0]])

    positions = np.column_stack([mu[0], np.log(tau[0]), z[0]])
    logs = [ours.non_centred_target(q, Y, ERRORS, 5, 5)[0] for q in positions]
    assert np.ptp(logs - fit.sample_stats["lp"].values[0]) < 1e-8


def test_the_gradient_against_measured_slopes(ours, rng):
    for q in rng.normal(0, 2, (5, 10)):
        slopes = optimize.approx_fprime(q, lambda q: ours.non_centred_target(q, Y, ERRORS, 4, 7)[0])
        found = ours.non_centred_target(q, Y, ERRORS, 4, 7)[1]
        assert found == pytest.approx(slopes, rel=1e-4, abs=1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_the_leader_keys_agree_with_scipy(seed):
    drawer = Drawer([read_source(NOTEBOOK)])
    case = drawer.case(*drawer.applied[0], seed)
    key = drawer.keys({"leader_call": case})["leader_call"]
    y, errors = np.array(case["averages"]), case["noise_sd"] / np.sqrt(case["counts"])
    top = y.argmax()
    nodes, weights = np.polynomial.legendre.leggauss(24)
    fits = [
        scipy_given_spread(y, errors, tau, case["mu_sd"])
        for tau in (nodes + 1) * case["tau_max"] / 2
    ]
    densities, means, variances = np.transpose([(p, m[top], c[top, top]) for p, m, c in fits])
    weights = weights * densities / (weights @ densities)
    chance = weights @ stats.norm.sf(case["break_even"], means, np.sqrt(variances))
    assert key["estimate"] == pytest.approx(weights @ means, abs=0.02)
    assert key["chance"] == pytest.approx(chance, abs=0.001)
    assert key["copy"] == (chance > case["required"])
    assert abs(chance - case["required"]) > 0.05
