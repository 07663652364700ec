"""A whole sweep: compose, plan, and launch what is missing."""

from collections.abc import Sequence

from pgnn.config.build import allow_imports
from pgnn.config.composer import Composer
from pgnn.errors import InputError
from pgnn.runs.planned import PlannedRun
from pgnn.signals import interruptible
from pgnn.startup import slow_imports
from pgnn.sweeps.launch import Launcher
from pgnn.sweeps.progress import watching


def sweep(
    composer: Composer, arguments: Sequence[str], multirun: bool, command: str
) -> tuple[list[PlannedRun], bool]:
    """Returns the sweep's runs, and whether any was missing."""
    has_submitit = "submitit_slurm" in composer.options("hydra/launcher")
    if "hydra/launcher=slurm" in arguments and not has_submitit:
        raise InputError('Slurm needs an extra: run `pip install ".[slurm]"` in the project')
    jobs = composer.sweep(arguments, multirun)
    allow_imports(jobs[0].import_paths)
    launcher = Launcher(composer.for_hydra(arguments), jobs[0].output_dir)
    with interruptible():
        with slow_imports():  # A bad config never waits for these.
            from pgnn.sweeps.plan import plan

        runs = plan(jobs, command, launcher.runs_here)
        if missing := [run for run in runs if not run.finished]:
            with watching(runs):
                launcher.run(missing, "multirun" if multirun or len(jobs) > 1 else "run")
    return runs, bool(missing)
