import os

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from dewdrop.jobs.analysis import analyse as stage
from dewdrop.options.analysis import AnalysisOptions
from dewdrop.store.workspace import Workspace
from tests.support.postgres import Postgres
from tests.support.site import Site

# The tests run Dewdrop hundreds of times. Those of the judge turn it on.
os.environ["DEWDROP_JUDGE"] = "off"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=100, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# Hypothesis also draws on the literals of whatever modules are loaded, so its examples would vary from run to run.
assert providers._get_local_constants
providers._get_local_constants = providers.Constants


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


@pytest.fixture(scope="session")
def postgres():
    server = Postgres()
    yield server
    server.close()


@pytest.fixture
def postgres_url(postgres):
    return postgres.new_database()


@pytest.fixture(params=["sqlite", "postgresql"])
def any_workspace(request, tmp_path):
    database = request.getfixturevalue("postgres_url") if request.param == "postgresql" else ""
    with Workspace(tmp_path / "workspace", create=True, database=database) as opened:
        yield opened


@pytest.fixture(scope="session")
def in_process():
    from tests.support.loaded import InProcess

    return InProcess()


@pytest.fixture(scope="session")
def analysed(in_process):
    """Analyse a workspace, and return all its records."""

    def run(workspace, progress=lambda *_: None, **options):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(stage, "local_workers", lambda *size: in_process)
            stage.analyse(workspace, AnalysisOptions(**options), progress)
        return list(workspace.catalogue.all())

    return run
