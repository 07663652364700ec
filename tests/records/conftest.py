import threading

import pytest

from pgnn.records import wandb_logger
from tests.records.wandb_stand_in import StandIn


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A fresh W&B client that has no credentials, and knows of no server but the stand-in."""
    import wandb

    wandb.teardown()
    stand_in = StandIn()
    threading.Thread(target=stand_in.serve_forever, args=[0.01], daemon=True).start()
    for name in ["CONFIG_DIR", "CACHE_DIR", "DATA_DIR", "DIR"]:
        monkeypatch.setenv(f"WANDB_{name}", str(tmp_path / ".home"))
    monkeypatch.setenv("NETRC", str(tmp_path / ".netrc"))
    monkeypatch.setenv("WANDB_BASE_URL", stand_in.url)
    monkeypatch.setenv("WANDB_X_STATS_COREWEAVE_METADATA_BASE_URL", f"{stand_in.url}/monitor")
    monkeypatch.delenv("WANDB_MODE")
    monkeypatch.setattr(wandb_logger, "_unreachable", {})
    monkeypatch.setattr(wandb_logger, "_warned", set())
    yield stand_in
    wandb.teardown()
    stand_in.shutdown()
    stand_in.server_close()


@pytest.fixture
def logged_in(server, monkeypatch):
    monkeypatch.setenv("WANDB_API_KEY", "0" * 40)
