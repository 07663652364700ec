import subprocess

import pytest

from pgnn.cli import main


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def pgnn(capsys):
    """The command, in this process, which spares each call the import of torch."""

    def call(*arguments, status=0):
        returned = main([str(argument) for argument in arguments])
        done = subprocess.CompletedProcess(arguments, returned, *capsys.readouterr())
        assert returned == status, done.stderr
        return done

    return call
