import gc
import os
import subprocess
import sys
from functools import cache
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import settings

from pgnn.cli import main
from pgnn.config import composer
from pgnn.sweeps import executor, launch

HERE = Path(__file__).parent

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

# No test may reach a network, or use the developer's own W&B account.
for name in [name for name in os.environ if name.startswith("WANDB_")]:
    del os.environ[name]
os.environ.pop("PGNN_DATA_URL", None)
os.environ.update(PGNN_OFFLINE="1", WANDB_MODE="offline", WANDB_ERROR_REPORTING="false")
os.environ["OMP_NUM_THREADS"] = "1"  # The tests run side by side.
os.environ["LOKY_MAX_CPU_COUNT"] = "1"  # So a sweep has workers only if its test asks for them.
os.environ["GLOO_SOCKET_IFNAME"] = "lo" if sys.platform == "linux" else "lo0"
os.environ["PYTHONPATH"] = str(HERE.parent / "src")


@pytest.fixture(autouse=True, scope="session")
def shared_compositions():
    """Hydra takes a quarter of a second a config, and those in the project never change."""
    make = composer.Groups
    kept = cache(lambda *own: make(list(own)))

    def groups(own):
        return kept(*own) if all(folder.is_relative_to(HERE) for folder in own) else make(own)

    with patch.object(composer, "Groups", groups):
        yield


class InThisProcess(executor.Executor):
    def __init__(self, *libraries):
        pass

    def resize(self, slots, cores):
        pass


@pytest.fixture(autouse=True, scope="session")
def no_workers():
    """Jobs run in the test's process, which has its kernels loaded and can be spied on."""
    with patch.object(launch, "Workers", InThisProcess):
        yield


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    """So that no test reads the developer's `outputs/`, or adds runs to it."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture(autouse=True)
def own_import_path(monkeypatch):
    """A command adds the folders of the user's modules."""
    monkeypatch.setattr(sys, "path", sys.path.copy())


@pytest.fixture
def pgnn(capsys):
    """The command, in this process, which spares each call the import of torch."""

    def call(*arguments, status=0):
        returned = main([str(argument) for argument in arguments])
        done = subprocess.CompletedProcess(arguments, returned, *capsys.readouterr())
        assert returned == status, done.stderr
        return done

    return call


def pytest_collection_finish():
    gc.freeze()  # Each run ends with a collection, which need not walk through the libraries.


def pytest_runtest_setup(item):
    folder = os.environ.get("PGNN_DATA_DIR")
    if item.get_closest_marker("real_data") and not (folder and Path(folder, "Cora").is_dir()):
        pytest.skip("PGNN_DATA_DIR does not hold the real datasets")
