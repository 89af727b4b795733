"""Groups these tests for xdist's `--dist loadgroup`, which runs each group in order on one worker."""

from pathlib import Path

import pytest

_DIRECTORY = Path(__file__).parent


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Make a group of each file and each subpackage, because the tests in it share expensive fixtures."""
    for item in items:
        if item.path.is_relative_to(_DIRECTORY):
            item.add_marker(pytest.mark.xdist_group(item.path.relative_to(_DIRECTORY).parts[0]))
