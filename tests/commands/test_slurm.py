"""A real single-node Slurm on loopback. Opt in with PGNN_TEST_SLURM=1, as root.

It needs Debian's slurm-wlm and munge, and touches no system configuration.
"""

import os
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.commands.shell import OWN, QUICK, finish, outcomes, start, wait_until

pytestmark = pytest.mark.skipif(not os.environ.get("PGNN_TEST_SLURM"), reason="opt-in")

CONFIG = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
SlurmUser=root
AuthInfo=socket={folder}/munge
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
NodeName={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=32000
PartitionName=main Nodes={host} Default=YES State=UP
"""


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture
def cluster(monkeypatch):
    with tempfile.TemporaryDirectory() as folder:
        host, ports = socket.gethostname().partition(".")[0], [free_port(), free_port()]
        Path(folder, "slurm.conf").write_text(CONFIG.format(host=host, ports=ports, folder=folder))
        Path(folder, "key").write_bytes(os.urandom(64))
        monkeypatch.setenv("SLURM_CONF", f"{folder}/slurm.conf")
        files = {"socket": "munge", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
        munge = ["munged", "-F", "--force", *(f"--{k}={folder}/{v}" for k, v in files.items())]
        daemons = [subprocess.Popen(munge)]
        try:
            wait_until(Path(folder, "munge").exists, seconds=20)
            daemons += [subprocess.Popen([name, "-D"]) for name in ("slurmctld", "slurmd")]
            wait_until(lambda: slurm("sinfo", "-ho", "%t") == "idle", seconds=60, pause=0.5)
            yield
        finally:
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait(30)


def test_an_array_keeps_to_its_cap_and_a_requeued_job_resumes(pgnn, cluster):
    sweep = "run", "-m", *OWN, "model=trapped", *QUICK, "seed=range(3)"
    launcher = "hydra/launcher=slurm", "hydra.launcher.array_parallelism=1"
    process = start(*sweep, *launcher, TRAP="hang@1")
    wait_until(Path("hanging").exists)
    (running,) = slurm("squeue", "-hrt", "running", "-o", "%i").split()
    assert running.endswith("_1") and "ArrayTaskThrottle=1" in slurm("scontrol", "show", "job")

    slurm("scancel", "--signal=USR2", running)  # As Slurm does shortly before a job's time is up.
    wait_until(lambda: "Restarts=1" in slurm("scontrol", "show", "job", running), pause=1)

    def released():
        Path("hanging").unlink(missing_ok=True)
        return process.poll() is not None

    wait_until(released, seconds=400, pause=0.5)  # Slurm holds a requeued job for two minutes.
    done = finish(process)
    assert done.returncode == 0, done.stderr
    assert done.stdout == pgnn(*sweep, "output_dir=serial").stdout
    assert outcomes() == outcomes("serial")
