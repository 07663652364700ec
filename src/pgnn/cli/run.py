"""`pgnn run`: train one model, or a sweep with -m."""

import argparse
import gc
import shlex
import sys
from collections.abc import Sequence

from omegaconf import OmegaConf

from pgnn.experiment.composer import Composer
from pgnn.experiment.launch import Launcher
from pgnn.experiment.progress import describe_failure, watching
from pgnn.experiment.signals import interruptible
from pgnn.experiment.spec import Spec
from pgnn.experiment.task import Task

GROUPS = "model", "dataset", "split", "objective", "trainer", "logger", "experiment"
EXAMPLES = """\
examples:
  pgnn run model=gcn dataset=citeseer model.dropout=0.3
  pgnn run -m model=pgnn,gcnii dataset=cora,citeseer,pubmed seed='range(50)'
  pgnn run -m experiment=paper hydra/launcher=joblib
  pgnn run model=pgnn --cfg job      # every setting, with its value

Run a command again, and only the missing jobs are done."""


def main(argv: Sequence[str]) -> int:
    args = _parse(argv)
    composer = Composer(args.config_dir)
    for_hydra = [a for a in args.overrides if composer.parse(a).is_hydra_override()]
    for_jobs = [a for a in args.overrides if a not in for_hydra]
    is_sweep = args.multirun or "experiment" in (composer.parse(a).key_or_group for a in for_jobs)
    specs = composer.sweep(for_jobs) if is_sweep else [composer.compose(for_jobs)]
    if args.cfg:
        print(*(OmegaConf.to_yaml(spec.config) for spec in specs), sep="---\n", end="")
        return 0
    launcher = Launcher(composer, for_hydra, specs[0].output_dir)
    with interruptible():
        return _sweep(specs, launcher, shlex.join(["pgnn", "run", *argv]))


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="pgnn run",
        description="Train one model, or a sweep. Settings use Hydra's override grammar.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        add_help=False,
    )
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE")
    parser.add_argument("-h", "--help", action="store_true", help="show this help")
    parser.add_argument("-m", "--multirun", action="store_true", help="run every combination")
    parser.add_argument("-cd", "--config-dir", metavar="DIR", help="a folder of your own configs")
    parser.add_argument("-c", "--cfg", choices=["job"], help="print the settings, and don't train")
    parser.add_argument(
        "--resolve", action="store_true", help=argparse.SUPPRESS
    )  # As it always is.
    args = parser.parse_intermixed_args(argv)
    if args.help:
        composer = Composer(args.config_dir)
        groups = (f"  {group}: {', '.join(composer.options(group))}" for group in GROUPS)
        parser.epilog = "\n".join(["config groups:", *groups, "", EXAMPLES])
        parser.print_help()
        parser.exit()
    return args


def _sweep(specs: list[Spec], launcher: Launcher, command: str) -> int:
    from pgnn.experiment.plan import plan  # It imports torch, which a bad config never waits for.

    gc.freeze()  # The collector need not walk through the libraries again.
    tasks = plan(specs, command, launcher.runs_here)
    missing = [task for task in tasks if not task.finished]
    if missing:
        with watching(tasks):
            launcher.run(missing)
    _summarise(tasks, trained=bool(missing))
    failed = [task for task in tasks if not task.finished]
    if failed:
        print(f"\n{len(failed)} of {len(tasks)} runs did not finish.", file=sys.stderr)
        print(*(describe_failure(t) for t in failed if t.failure), sep="\n", file=sys.stderr)
    return 1 if failed else 0


def _summarise(tasks: list[Task], trained: bool) -> None:
    from pgnn.analysis import log_summary, markdown_table
    from pgnn.experiment.build import build
    from pgnn.records.store import read_folders

    runs, spec = read_folders(task.folder for task in tasks), tasks[0].spec
    if not runs.finished:
        return
    print(markdown_table(runs), flush=True)
    place = tasks[0].folder.path if len(tasks) == 1 else spec.output_dir
    note = "" if trained else " Nothing was missing; force=true trains again."
    print(f"Saved in {place}.{note}", file=sys.stderr)
    if trained and len(tasks) > 1:
        log_summary(runs, build("logger", spec.config["logger"]), spec.output_dir)
