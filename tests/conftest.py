import pytest
from hypothesis import HealthCheck, settings

from dewdrop.store.workspace import Workspace
from tests.support.site import Site

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=100, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def serve():
    """Start sites on loopback that stop when the test ends."""
    sites = []

    def start(pages, **options):
        sites.append(Site(pages, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


@pytest.fixture
def workspace(tmp_path):
    with Workspace(tmp_path / "workspace", create=True) as opened:
        yield opened
