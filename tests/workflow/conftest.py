import pytest
from installed import Install


@pytest.fixture(scope="session")
def install(tmp_path_factory):
    return Install(tmp_path_factory.mktemp("install"))
