import random
from functools import cache
from types import SimpleNamespace

import pytest
from support import can_confine, lacking

from autograder.classroom import executors, secret
from autograder.execution.pool import close_idle
from autograder.publish.page import load_solutions


def pytest_collection_modifyitems(items):
    """The longest files start first, or one core would be left to finish them alone."""
    slow = ("tests/course/test_notebooks", "tests/book", "tests/classroom")
    items.sort(key=lambda item: [not item.nodeid.startswith(start) for start in slow])


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """A class's secret decides its draws and hidden inputs, so each test always gets the same."""
    chance = random.Random(item.nodeid)
    secret.secrets = SimpleNamespace(token_hex=lambda size: chance.randbytes(size).hex())


@pytest.fixture(scope="session")
def solutions():
    """`solutions("01_bayes_rule").normalize` is the published function."""

    @cache
    def load(assignment):
        namespace = {}
        load_solutions(assignment, namespace)
        return SimpleNamespace(**namespace)

    return load


@pytest.fixture(scope="session")
def sandbox():
    if not can_confine():
        lacking("Linux with user namespaces")


@pytest.fixture
def kept_warm(monkeypatch):
    """For a test that grades again and again: starting the sandbox would be most of its time."""
    monkeypatch.setattr(executors, "close_idle", lambda: None)
    yield
    close_idle()
