"""The deployment that the tests of this package share."""

import pytest

from deployment.emulated_stack import deploy_to_emulator


@pytest.fixture(scope="package")
def cloud(tmp_path_factory, request):
    with deploy_to_emulator(tmp_path_factory.mktemp("emulated"), request.addfinalizer) as cloud:
        yield cloud
