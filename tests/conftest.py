from functools import cache
from types import SimpleNamespace

import pytest
from support import can_confine, lacking

from autograder.publish.page import load_solutions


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
