"""A whole sweep: compose, plan, and launch what is missing."""

from collections.abc import Sequence
from typing import NamedTuple

from pgnn.config.build import allow_imports
from pgnn.config.composer import Composer
from pgnn.errors import InputError
from pgnn.runs.planned import PlannedRun
from pgnn.signals import interruptible
from pgnn.startup import slow_imports
from pgnn.sweeps.progress import watching


class Outcome(NamedTuple):
    """A sweep's runs, whether any was trained, and after a dry run what they would cost."""

    runs: list[PlannedRun]
    trained: bool
    cost: str | None = None


def sweep(composer: Composer, arguments: Sequence[str], multirun: bool, command: str) -> Outcome:
    has_submitit = "submitit_slurm" in composer.options("hydra/launcher")
    if "hydra/launcher=slurm" in arguments and not has_submitit:
        raise InputError('Slurm needs an extra: run `pip install ".[slurm]"` in the project')
    jobs = composer.sweep(arguments, multirun)
    allow_imports(jobs[0].import_paths)
    config = composer.for_hydra(arguments)
    with interruptible():
        with slow_imports():  # A bad config never waits for these.
            from pgnn.runs.loggers import print_link
            from pgnn.runs.ranks import outside_rank
            from pgnn.runs.run import run_as_rank
            from pgnn.sweeps.dry_run import describe_cost
            from pgnn.sweeps.launch import Launcher
            from pgnn.sweeps.plan import enqueue, plan

        launcher = Launcher(config, jobs[0].output_dir)
        runs = plan(jobs, command, launcher.runs_here)
        if any(job.config.get("dry_run") for job in jobs):
            processes = launcher.processes([run for run in runs if not run.finished] or runs)
            return Outcome(runs, False, describe_cost(runs, processes))
        missing = enqueue(runs)
        if rank := outside_rank(jobs[0].config):  # Rank 0 does the same runs, and all the talking.
            for run in missing:
                run_as_rank(run, rank)
            return Outcome([], bool(missing))
        if missing:
            print_link(missing[0].settings)
            with watching(runs) as forecast:
                launcher.run(missing, "multirun" if multirun or len(jobs) > 1 else "run", forecast)
    return Outcome(runs, bool(missing))
