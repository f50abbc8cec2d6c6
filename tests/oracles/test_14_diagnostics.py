import arviz as az
import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy import signal, stats
from support import ROOT

from autograder.authoring.variants import Drawer
from autograder.notebooks.source import read_source

NOTEBOOK = ROOT / "solutions/14_diagnostics/diagnostics.ipynb"


@pytest.fixture(scope="module")
def tau():
    run = np.genfromtxt(ROOT / "book/data/schools_run.csv", delimiter=",", names=True)
    return run["tau"].reshape(4, 500)


def autoregressive(memory, shape, rng):
    noise = rng.normal(size=shape)
    noise[..., 0] /= np.sqrt(1 - memory**2)
    return signal.lfilter([1], [1, -memory], noise)


def test_batch_means_against_scipy_and_the_known_error(ours, rng):
    draws = autoregressive(0.9, 400_003, rng)
    error = ours.batch_means_error(draws, 400)
    assert error == pytest.approx(stats.sem([part.mean() for part in np.split(draws[3:], 400)]))
    assert error == pytest.approx(1 / (1 - 0.9) / np.sqrt(400_000), rel=0.12)


@pytest.mark.parametrize("memory", [-0.6, 0, 0.5, 0.95])
def test_autocorrelation_and_its_time(ours, rng, memory):
    draws = autoregressive(memory, 300, rng)
    assert ours.autocorrelation(draws, 299) == pytest.approx(array_stats.autocorr(draws), abs=1e-12)
    time = ours.autocorrelation_time(float(memory) ** np.arange(1000))
    assert time == pytest.approx((1 + memory) / (1 - memory))


@pytest.mark.parametrize("memory", [-0.9, -0.3, 0, 0.5, 0.8])
@pytest.mark.parametrize("shape", [(4, 1000), (2, 1501)])
def test_healthy_chains_match_arviz(ours, rng, memory, shape):
    chains = np.exp(autoregressive(memory, shape, rng) / 4).round(2)
    ess = ours.effective_sample_size
    assert ess(chains) == pytest.approx(az.ess(chains, method="mean"))
    assert ours.split_r_hat(chains) == pytest.approx(az.rhat(chains, method="split"))
    assert ours.tail_effective_size(chains, ess) == pytest.approx(
        az.ess(chains, method="tail", prob=0.05)
    )
    # ArviZ leaves out a middle draw before it ranks.
    even = np.delete(chains, shape[1] // 2, axis=1) if shape[1] % 2 else chains
    assert ess(ours.rank_normalize(even)) == pytest.approx(az.ess(chains))
    r_hat = ours.rank_r_hat(even, ours.rank_normalize, ours.split_r_hat)
    assert r_hat == pytest.approx(az.rhat(chains))


def test_scores_against_scipy(ours, rng):
    chains = rng.poisson(3, (3, 50))
    levels = (stats.rankdata(chains).reshape(3, 50) - 3 / 8) / 150.25
    assert ours.rank_normalize(chains) == pytest.approx(stats.norm.ppf(levels))


def test_the_reference_values_for_eight_schools(ours, tau):
    ess = ours.effective_sample_size
    assert ours.split_r_hat(tau) == pytest.approx(1.029458, abs=1e-6)
    # Joined in pairs, the chains become the halves, which gives the unsplit value.
    joined = np.array([np.append(tau[0], tau[1]), np.append(tau[2], tau[3])])
    assert ours.split_r_hat(joined) == pytest.approx(1.008409, abs=1e-6)
    r_hat = ours.rank_r_hat(tau, ours.rank_normalize, ours.split_r_hat)
    assert r_hat == pytest.approx(1.062437, abs=1e-6)
    assert ess(tau) == pytest.approx(140.07, abs=0.005)
    assert ess(ours.rank_normalize(tau)) == pytest.approx(66.57, rel=0.005)
    assert ours.tail_effective_size(tau, ess) == pytest.approx(38.18, rel=0.005)


def test_the_last_lags_are_the_whole_difference_from_arviz(ours, tau):
    for chains, theirs in [
        (ours.rank_normalize(tau), az.ess(tau)),
        (1.0 * (tau <= np.quantile(tau, 0.05)), az.ess(tau, method="tail", prob=0.05)),
    ]:
        halves = chains.reshape(8, 250)
        within = halves.var(axis=1, ddof=1).mean()
        covariances = array_stats.autocov(halves).mean(axis=0)
        rho = 1 - (1 - covariances / within) / ours.split_r_hat(chains) ** 2
        rho[0] = 1
        assert (rho[::2] + rho[1::2] > 0).all()
        in_full = ours.autocorrelation_time(rho)
        cut_short = ours.autocorrelation_time(rho[:246]) + rho[246]
        assert ours.effective_sample_size(chains) == pytest.approx(2000 / in_full)
        assert theirs == pytest.approx(2000 / cut_short)


def test_the_effective_size_of_a_known_chain(ours, rng):
    sizes = [ours.effective_sample_size(autoregressive(0.9, (4, 5000), rng)) for _ in range(40)]
    assert np.mean(sizes) == pytest.approx(1052.6, abs=50)


def test_calibration_passes_the_posterior_and_catches_a_missing_jacobian(ours, rng):
    def flatness(prior_shape):
        ranks = ours.calibration_ranks(
            lambda rng: rng.gamma(2),
            lambda rate, rng: rng.poisson(3 * rate),
            lambda y, rng: rng.gamma(prior_shape + y, 1 / 4, size=18),
            2000,
            2,
            rng,
        )
        return stats.chisquare(np.bincount(ranks, minlength=10)).pvalue

    assert flatness(2) > 0.01
    assert flatness(1) < 1e-20


def test_calibration_is_flat_for_a_discrete_unknown(ours, rng):
    ranks = ours.calibration_ranks(
        lambda rng: rng.poisson(2),
        lambda present, rng: rng.binomial(present, 0.6),
        lambda seen, rng: seen + rng.poisson(2 * 0.4, size=4),
        3000,
        1,
        rng,
    )
    assert stats.chisquare(np.bincount(ranks, minlength=5)).pvalue > 0.01


@pytest.mark.parametrize("seed", range(10))
def test_the_long_run_keys_agree_with_scipy(seed):
    drawer = Drawer([read_source(NOTEBOOK)])
    case = drawer.case(*drawer.applied[0], seed)
    key = drawer.keys({"long_run_call": case})["long_run_call"]
    # Rebuild draws with these counts. Their order within a block cannot matter.
    marks = np.arange(case["block"]) < np.array(case["counts"])[..., None]
    draws = marks.reshape(4, -1)[:, case["warm_up"] :]
    error = stats.sem(draws.reshape(-1, case["stretch"]).mean(axis=1))
    distance = abs(draws.mean() - case["limit"]) / error
    assert key["error"] == pytest.approx(error)
    assert key["worth"] == pytest.approx(draws.var() / error**2)
    assert key["settled"] == (distance > 3)
    assert abs(distance - 3) > 0.39
