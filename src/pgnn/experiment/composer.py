"""Hydra's grammar and config groups, turned into resolved jobs before any of them runs.

`@hydra.main` composes every job twice, checks a sweep's keys against the default model, and has no
place for a recipe between the groups and the command line. So this module drives Hydra's parts
itself, and is the reason that Hydra is held below 1.4.
"""

import copy
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml
from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra._internal.utils import create_config_search_path
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.core.utils import JobRuntime, setup_globals
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf, open_dict
from omegaconf.errors import OmegaConfBaseException

from pgnn.errors import InputError
from pgnn.experiment.checks import check_config, suggestion
from pgnn.experiment.overrides import apply_overrides
from pgnn.experiment.recipes import SECTIONS, find_recipe
from pgnn.experiment.spec import Spec, absolute, anchor_files, dataset_name, default_data_dir, slug

_PACKAGE = Path(__file__).parents[1]
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"


class Composer:
    """Reads the shipped configs, and those in the user's `config_dir`, which come first."""

    def __init__(self, config_dir: str | Path | None = None) -> None:
        own = [] if config_dir is None else [Path(absolute(config_dir))]
        if own and not own[0].is_dir():
            raise InputError(f"--config-dir is {config_dir}, which is not a folder")
        self.roots = [*own, CONF]
        self._import_paths = [str(path) for path in (Path.cwd(), *own)]
        version.setbase("1.3")
        setup_globals()
        JobRuntime().set("name", "pgnn")
        search_path = create_config_search_path(f"file://{CONF}")
        for root in own:
            search_path.prepend("command-line", f"file://{root}")
        self.loader = ConfigLoaderImpl(search_path)
        self._parser = OverridesParser.create(config_loader=self.loader)
        self._parsed: dict[str, Override] = {}
        self._composed: dict[tuple[str, ...], tuple[DictConfig, dict[str, str]]] = {}
        self._configured: dict[tuple[str, ...], tuple[DictConfig, Spec]] = {}

    def options(self, group: str) -> list[str]:
        return sorted({path.stem for root in self.roots for path in (root / group).glob("*.yaml")})

    def file(self, group: str, name: str) -> Path:
        for root in self.roots:
            if (path := root / group / f"{name}.yaml").is_file():
                return path
        options = self.options(group)
        raise InputError(
            f"there is no {group} {name!r}{suggestion(name, options) or '.'} "
            f"Choose from: {', '.join(options)}"
        )

    def parse(self, argument: str) -> Override:
        if argument not in self._parsed:
            try:
                self._parsed[argument] = self._parser.parse_overrides([argument])[0]
            except HydraException as error:
                raise InputError(
                    f"cannot read {argument!r} ({str(error).splitlines()[0]}). Write KEY=VALUE, "
                    "and quote a value that has special characters: \"KEY='a (b)'\""
                ) from error
        return self._parsed[argument]

    def sweep(self, arguments: Sequence[str]) -> list[Spec]:
        """Every job of a command line. `experiment=NAME` stands for the lines of that file."""
        lines: list[list[str]] = [[]]
        rest = []
        for override in map(self.parse, arguments):
            if override.key_or_group == "experiment":
                names = override.get_value_string().split(",")
                lines = [line for name in names for line in self._experiment(name)]
            else:
                rest.append(override)
        with _explained():
            jobs = [
                job
                for line in lines
                for job in BasicSweeper.split_arguments([*map(self.parse, line), *rest], None)[0]
            ]
        if not jobs:
            raise InputError("the sweep has no jobs; one of its ranges is empty")
        return [self.compose(list(job)) for job in jobs]

    def compose(self, arguments: Sequence[str]) -> Spec:
        """One job. Those that differ only in their seed share nearly all of the work."""
        overrides = [self.parse(argument) for argument in arguments]
        for override in overrides:
            if override.is_sweep_override():
                raise InputError(
                    f"{override.input_line} has several values; sweep with `pgnn run -m`, or quote "
                    "a value that holds a comma"
                )
        seeds = [o.value() for o in overrides if o.key_or_group == "seed"]
        key = tuple(a for a in arguments if self.parse(a).key_or_group != "seed")
        with _explained():
            if key not in self._configured:
                self._configured[key] = self._configure([self.parse(a) for a in key])
            tree, unseeded = self._configured[key]
            config = _resolve(tree, seeds[-1] if seeds else unseeded.config["seed"])
        check_config(config)
        return replace(unseeded, config=config, overrides=[*arguments])

    def launch_config(self, arguments: Sequence[str]) -> DictConfig:
        with _explained():
            return self.loader.load_configuration("launch", list(arguments), RunMode.MULTIRUN)

    def _experiment(self, name: str) -> list[list[str]]:
        path = self.file("experiment", name)
        with _explained():
            lines = OmegaConf.select(OmegaConf.load(path), "sweeps")
        if not OmegaConf.is_list(lines):
            raise InputError(f"{path} needs `sweeps`: a list of command lines")
        return [shlex.split(line) for line in lines]

    def _configure(self, overrides: list[Override]) -> tuple[DictConfig, Spec]:
        """The groups, then the recipe, then the values on the command line."""
        groups = [o for o in overrides if o.key_or_group != "recipe" and self._is_group(o)]
        values = [o for o in overrides if o not in groups]
        base, choices = self._compose_groups(groups)
        tree, model, objective = copy.deepcopy(base), choices["model"], choices["objective"]
        early = [o for o in values if re.match(r"(recipe|output_dir|dataset)\b", o.key_or_group)]
        apply_overrides(early, tree, model)
        dataset, output_dir = (
            dataset_name(tree.dataset, choices["dataset"]),
            absolute(tree.output_dir),
        )
        # Our recipes are not meant for someone else's model of the same name.
        shadowed = not self.file("model", model).is_relative_to(CONF)
        roots = self.roots[:1] if shadowed else self.roots
        recipe = find_recipe(str(tree.recipe), model, dataset, objective, roots, Path(output_dir))
        with open_dict(tree):
            tree.merge_with(recipe.for_objective(tree.objective.get("_target_")))
        edits = apply_overrides([o for o in values if o not in early], tree, model)
        return tree, Spec(
            config=_resolve(tree, tree.seed),
            model=slug(model),
            dataset=dataset,
            objective=objective,
            recipe=recipe.kind,
            tuned_on=recipe.tuned_on,
            edits=[key for key in edits if recipe.settings and key.startswith(SECTIONS)],
            overrides=[],
            import_paths=self._import_paths,
        )

    def _is_group(self, override: Override) -> bool:
        is_group = self.loader.repository.group_exists(override.key_or_group)
        return is_group and not isinstance(override.value(), dict)

    def _compose_groups(self, groups: list[Override]) -> tuple[DictConfig, dict[str, str]]:
        lines = tuple(str(override.input_line) for override in groups)
        if lines not in self._composed:
            for override in groups:
                self.file(override.key_or_group, str(override.value()))
            tree = self.loader.load_configuration("config", list(lines), RunMode.RUN)
            choices = dict(tree.hydra.runtime.choices)
            with open_dict(tree):
                del tree["hydra"]
            self._composed[lines] = tree, choices
        return self._composed[lines]


def _resolve(tree: DictConfig, seed: Any) -> dict[str, Any]:
    tree.seed = seed
    tree.data_dir = absolute(tree.data_dir or default_data_dir())
    tree.output_dir = absolute(tree.output_dir)
    config: Any = OmegaConf.to_container(tree, resolve=True, throw_on_missing=True)
    anchor_files(config["dataset"])
    if isinstance(config.get("optimizer"), dict):
        config["optimizer"]["groups"] = config["optimizer"].get("groups") or {}
    return config


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
        causes = (str(each).split("\nConfig search path")[0] for each in (error, error.__cause__))
        lines = [line.strip() for cause in causes if cause != "None" for line in cause.splitlines()]
        noise = "object_type", "reference_type"
        raise InputError(" ".join(x for x in lines if x and not x.startswith(noise))) from error
