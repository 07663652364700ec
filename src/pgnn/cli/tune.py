"""`pgnn tune`: search settings, never on test nodes, and write a recipe."""

import argparse
import re
import shlex
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pgnn.config.composer import Composer
from pgnn.errors import InputError
from pgnn.signals import interruptible
from pgnn.startup import slow_imports
from pgnn.sweeps.progress import progress_line

OPTIONS = "trials", "seeds", "splits", "workers", "minutes", "score", "finalists", "space"
HELP = """\
settings of the search:
  trials=50      how many trials there are to be in all; run again with more to go on
  seeds=3        each trial's score is the mean over so many seeds; 1 with several splits
  splits=1       and over so many splits, counting up from split.index or split.seed
  workers=1      trials that run side by side
  minutes=null   start no trial after this long
  score=val      or spare: the labelled nodes in no part of the split. Tables mark such a recipe
  finalists=N    run so many of the best again, on fresh seeds, and choose by those; 3 with spare
  space=FILE     a search space, in place of conf/search/MODEL.yaml

Every other KEY=VALUE is as for `pgnn run`, and is kept out of the search. For example:
  pgnn tune model=gcn dataset=cora trials=30 model.num_layers=2"""


def main(argv: Sequence[str]) -> int:
    args = _parser().parse_intermixed_args(argv)
    composer = Composer(args.config_dir)
    options: dict[str, Any] = {}
    fixed = {}
    for argument in args.overrides:
        override = composer.parse(argument)
        if override.key_or_group in OPTIONS:
            options[override.key_or_group] = override.value()
        elif override.key_or_group == "seed" or override.is_hydra_override():
            raise InputError(f"a search takes no {argument}; use seeds=N and workers=N")
        elif override.is_sweep_override():
            raise InputError(f"{argument} has several values; put those in a space=FILE")
        else:
            fixed[override.key_or_group] = argument
    start, file = composer.compose(list(fixed.values())), options.pop("space", None)
    if start.config.get("dry_run"):
        raise InputError("a search has no dry run; limit it with trials=N or minutes=N")

    with interruptible():
        with slow_imports():
            from pgnn.runs.loggers import trial_log
            from pgnn.tuning.search import Budget, Search
            from pgnn.tuning.space import find_space

        space = find_space(composer, start, file and Path(str(file)), fixed)
        search = Search(composer, start, space, budget := Budget(**options))
        for note in search.notices:
            print(f"warning: {note}", file=sys.stderr)
        with trial_log(start, asdict(budget)) as on_trial:
            summary = _run_with_progress(search, budget.trials, on_trial)
    if shares := summary["importance"]:
        print("What mattered:", ", ".join(f"{key} {share:.0%}" for key, share in shares.items()))
    if summary["at_cap"]:
        print(
            "warning: the best trial was still improving; raise trainer.max_epochs", file=sys.stderr
        )
    own = ["--config-dir", args.config_dir] if args.config_dir else []
    print(
        f"Best {summary['metric']} of {summary['trials']} trials: {summary['score']} "
        f"(the starting settings had {summary['start_score']}). Wrote {search.recipe}. Use it with:"
    )
    # The recipe now holds the keys that were added with +, so they need ++.
    arguments = [re.sub(r"^\++", "++", a) for key, a in fixed.items() if key != "recipe"]
    print(" ", shlex.join(["pgnn", "run", *own, *arguments, "recipe=tuned"]))
    return 0


def _run_with_progress(search: Any, trials: int, on_trial: Any) -> dict[str, Any]:
    with progress_line(trials, 0, "trials") as line:

        def show(done: int, best: float | None) -> None:
            if best is not None:
                line.set_postfix_str(f"best {100 * best:.2f}", refresh=False)
            if done > line.n + 1:  # Earlier calls did these, so they say nothing of the pace.
                line.initial = line.n = done
            line.update(done - line.n)

        return search.run(show, on_trial)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pgnn tune",
        description="Search settings, never on test nodes, and write a recipe.",
        epilog=HELP,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE")
    parser.add_argument("-cd", "--config-dir", metavar="DIR", help="a folder of your own configs")
    return parser
