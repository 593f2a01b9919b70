import pytest

from dewdrop.jobs.processes import Launch, Slot


@pytest.fixture
def commands(monkeypatch):
    """The arguments of each process that would have been started."""
    started = []

    def start(self, purpose, arguments, module="dewdrop"):
        started.append(list(arguments))
        return Launch(0, list(arguments), purpose, 0)

    monkeypatch.setattr(Slot, "start", start)
    return started
