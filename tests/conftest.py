import gc
import math
import os
import random
from collections import defaultdict

import pytest
from hypothesis import settings

from tests.scratch import Scratch

pytest.register_assert_rewrite("tests.edit.harness", "tests.rules.setups")
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


def pytest_configure():
    """As the command does. The collector would walk all of pytest's objects again and again."""
    gc.set_threshold(200_000)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since some tests only wait for a server."""
    return (os.cpu_count() or 1) + 1


def _is_quick_run(config):
    """Whoever chooses tests in any way gets every case of them."""
    option = config.option
    has_marker = any(word.startswith("-m") for word in config.invocation_params.args)
    return not (option.file_or_dir or option.keyword or has_marker or getattr(option, "lf", False))


def pytest_collection_modifyitems(config, items):
    """A quick run has every test, with a quarter of its cases. They are the same each time."""
    if not _is_quick_run(config):
        return
    cases = defaultdict(list)
    for item in items:
        cases[item.nodeid.partition("[")[0]].append(item)
    left_out = set()
    for test, own in cases.items():
        left_out.update(random.Random(test).sample(own, len(own) - math.ceil(len(own) / 4)))
    items[:] = [item for item in items if item not in left_out]


def pytest_terminal_summary(terminalreporter, config):
    if _is_quick_run(config):
        terminalreporter.write_line("Each test ran with a quarter of its cases. For all: pytest -n auto tests")


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture
def scratch(tmp_path):
    return Scratch(tmp_path)
