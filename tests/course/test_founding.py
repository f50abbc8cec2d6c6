"""Straightforward textbook answers to the founding challenges earn all of core, and miss edges."""

import json

from support import CHALLENGES, bayes

TEXTBOOK = """
import math, random

def bayesian_update(prior, likelihood):
    joint = {h: prior[h] * likelihood[h] for h in prior}
    if sum(joint.values()) == 0:
        raise ValueError
    return {h: joint[h] / sum(joint.values()) for h in joint}

def sequential_bayesian_update(prior, observations, likelihood_func):
    for seen in observations:
        prior = bayesian_update(prior, {h: likelihood_func(h, seen) for h in prior})
    return dict(prior)

def _stirling(x):
    if x < 7:
        return _stirling(x + 1) - math.log(x)
    return (x - 0.5) * math.log(x) - x + math.log(2 * math.pi) / 2 + 1 / (12 * x)

class BetaBinomial:
    def __init__(self, alpha=1.0, beta=1.0):
        self.alpha, self.beta = alpha, beta
    def update(self, successes, failures):
        self.alpha += successes
        self.beta += failures
    def mean(self):
        return self.alpha / (self.alpha + self.beta)
    def mode(self):
        return (self.alpha - 1) / (self.alpha + self.beta - 2) if min(self.alpha, self.beta) > 1 else 0.5
    def variance(self):
        return self.mean() * (1 - self.mean()) / (self.alpha + self.beta + 1)
    def pdf(self, x):
        a, b = self.alpha, self.beta
        if not 0 < x < 1:
            return 0.0
        area = _stirling(a) + _stirling(b) - _stirling(a + b)
        return math.exp((a - 1) * math.log(x) + (b - 1) * math.log(1 - x) - area)
    def credible_interval(self, confidence=0.95, num_points=1000):
        heights = [self.pdf(i / num_points) for i in range(num_points + 1)]
        total, so_far, ends = sum(heights), 0, []
        for i, height in enumerate(heights):
            so_far += height / total
            if len(ends) < 2 and so_far >= (1 + confidence * (2 * len(ends) - 1)) / 2:
                ends.append(i / num_points)
        return tuple(ends)
    def sample(self, n=1):
        draws = [random.betavariate(self.alpha, self.beta) for _ in range(n)]
        return draws[0] if n == 1 else draws

class NaiveBayes:
    def __init__(self):
        self.classes = {}
    def fit(self, X, y):
        for label in set(y):
            columns = list(zip(*[row for row, own in zip(X, y) if own == label]))
            n, means = len(columns[0]), [sum(c) / len(c) for c in columns]
            spreads = [sum((v - m) ** 2 for v in c) / n + 1e-9 for c, m in zip(columns, means)]
            self.classes[label] = n / len(y), means, spreads
    def predict_proba(self, X):
        rows = []
        for row in X:
            logs = {
                label: math.log(share) - sum(
                    math.log(2 * math.pi * v) + (x - m) ** 2 / v for x, m, v in zip(row, means, spreads)
                ) / 2
                for label, (share, means, spreads) in self.classes.items()
            }
            weights = {label: math.exp(log - max(logs.values())) for label, log in logs.items()}
            rows.append({label: w / sum(weights.values()) for label, w in weights.items()})
        return rows
    def predict(self, X):
        return [max(row, key=row.get) for row in self.predict_proba(X)]

def bayesian_ab_test(a_successes, a_total, b_successes, b_total, num_samples=100000):
    a, b = (BetaBinomial(1 + s, 1 + n - s) for s, n in [(a_successes, a_total), (b_successes, b_total)])
    pairs = [(a.sample(), b.sample()) for _ in range(num_samples)]
    def mean(of):
        return sum(of(x, y) for x, y in pairs) / num_samples
    return {
        "p_b_better": mean(lambda x, y: y > x), "p_a_better": mean(lambda x, y: x > y),
        "expected_lift": mean(lambda x, y: (y - x) / x),
        "expected_loss_choosing_b": mean(lambda x, y: max(x - y, 0)),
        "expected_loss_choosing_a": mean(lambda x, y: max(y - x, 0)),
        "rate_a": a_successes / a_total, "rate_b": b_successes / b_total,
        "posterior_mean_a": mean(lambda x, y: x), "posterior_mean_b": mean(lambda x, y: y),
    }

class ThompsonSampling:
    def __init__(self, num_arms):
        self.arms = [BetaBinomial() for _ in range(num_arms)]
    def select_arm(self):
        draws = [arm.sample() for arm in self.arms]
        return draws.index(max(draws))
    def update(self, arm, reward):
        self.arms[arm].update(reward, 1 - reward)
    def get_stats(self):
        return [
            {"arm": i, "pulls": b.alpha + b.beta - 2, "wins": b.alpha - 1,
             "posterior_mean": b.mean(), "alpha": b.alpha, "beta": b.beta}
            for i, b in enumerate(self.arms)
        ]
"""  # noqa: E501


def test_textbook_answers(tmp_path):
    (tmp_path / "mine.py").write_text(TEXTBOOK)
    checks = json.loads(bayes("check", tmp_path / "mine.py", "--json", status=1).stdout)["checks"]
    failed = [check for check in checks if not check["passed"]]
    assert [check for check in failed if check["tier"] == "core"] == []
    missed_an_edge = {check["challenge"] for check in failed}
    assert missed_an_edge == {check["challenge"] for check in checks} - {"bayesian_update"}
    assert len(missed_an_edge) == 5


def test_a_half_right_class_is_marked_method_by_method(tmp_path):
    one_wrong = "\nBetaBinomial.variance = lambda self: self.mean() * (1 - self.mean())"
    (tmp_path / "mine.py").write_text(CHALLENGES["BetaBinomial"].solution + one_wrong)
    checks = json.loads(bayes("check", tmp_path / "mine.py", "--json", status=1).stdout)["checks"]
    (failed,) = (check for check in checks if not check["passed"])
    assert "variance()" in failed["hint"]
