"""From a command line to the settings of each of its jobs, before any of them runs.

`@hydra.main` checks a sweep's keys against the default model, composes each job anew as it starts,
and cannot choose a recipe by the model and the dataset. So Hydra composes the config groups here,
once for all the jobs that share them, and each job's own values are then put in.
"""

import re
import shlex
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

import yaml
from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from pgnn.config.checks import check_config
from pgnn.config.overrides import apply_values, expand
from pgnn.config.recipes import SECTIONS, find_recipe
from pgnn.config.search_path import CONF, config_loader
from pgnn.config.settings import (
    RUN_DIR,
    Settings,
    absolute,
    anchor_files,
    dataset_name,
    default_data_dir,
    slug,
)
from pgnn.errors import InputError, suggestion
from pgnn.records.record import METRICS, flatten

MAIN_GROUPS = "model", "dataset", "split", "objective", "trainer", "logger"
EXTRA_GROUPS = "scheduler", "callbacks", "transform"
"""No recipe expects these, so choosing one is a change to it."""
FOR_HYDRA = (
    *("hydra.run.dir=${output_dir}", "hydra.sweep.dir=${output_dir}", "hydra.output_subdir=null"),
    *("hydra/hydra_logging=none", "hydra/job_logging=none"),
)


class Composer:
    """Reads the shipped configs, and those in the user's `config_dir`, which come first."""

    def __init__(self, config_dir: str | Path | None = None, config_name: str = "config") -> None:
        self.own = [] if config_dir is None else [Path(absolute(config_dir))]
        if self.own and not self.own[0].is_dir():
            raise InputError(f"--config-dir is {config_dir}, which is not a folder")
        self.config_name, self.loader = config_name, config_loader(self.own)
        self._parser = OverridesParser.create(config_loader=self.loader)
        self.parse, self._load = cache(self._parse), cache(self._load_groups)
        self._configured, self._stored = cache(self._configure), cache(_store)
        self.options = cache(self.loader.get_group_options)

    def file(self, group: str, name: str) -> Path:
        for root in (*self.own, CONF):
            if (path := root / group / f"{name}.yaml").is_file():
                return path
        options = self.options(group)
        raise InputError(
            f"there is no {group} {name!r}{suggestion(name, options) or '.'} "
            f"Choose from: {', '.join(options)}"
        )

    def sweep(self, arguments: Sequence[str], multirun: bool = True) -> list[Settings]:
        """Every job of a command line. An experiment's values come first, so the user's win."""
        named = [o for o in map(self.parse, arguments) if o.key_or_group == "experiment"]
        rest = [a for a in arguments if self.parse(a) not in named]
        jobs: list[Sequence[str]] = []
        for choice in expand(named[-1:]):
            name = "".join(choice).partition("=")[2]
            if lines := name and self._command_lines(name):
                jobs += (job for line in lines for job in self._expand([*line, *rest]))
                continue
            line = [f"+experiment={name}"] * bool(name)
            hydra = self.for_hydra([*line, *rest]).hydra
            # `experiment=NAME` is a sweep even without -m.
            if multirun or hydra.mode is RunMode.MULTIRUN or choice == (f"experiment={name}",):
                params: Any = OmegaConf.to_container(hydra.sweeper).get("params") or {}  # type: ignore
                jobs += self._expand([*line, *(f"{k}={v}" for k, v in params.items()), *rest])
            else:
                jobs.append([*line, *rest])
        if not jobs:
            raise InputError("the sweep has no jobs; one of its ranges is empty")
        return [self.compose(job) for job in jobs]

    def compose(self, arguments: Sequence[str]) -> Settings:
        """One job. Those that differ only in their seed share nearly all of the work."""
        overrides = [self.parse(argument) for argument in arguments]
        for override in filter(Override.is_sweep_override, overrides):
            raise InputError(
                f"{override.input_line} has several values; sweep with `pgnn run -m`, or quote "
                "a value that holds a comma"
            )
        seeds = [o.value() for o in overrides if o.key_or_group == "seed"]
        with _explained():
            loaded, tree, unseeded = self._configured(
                tuple(a for a in arguments if self.parse(a).key_or_group != "seed")
            )
            config = _resolve(loaded, tree, seeds[-1] if seeds else unseeded.config["seed"])
        check_config(config)
        for_job = [a for a in arguments if not self.parse(a).is_hydra_override()]
        return replace(unseeded, config=config, overrides=for_job)

    def for_hydra(self, arguments: Sequence[str]) -> DictConfig:
        """The config with its `hydra` section, which says how a sweep is launched."""
        single = [a for a in arguments if not self.parse(a).is_sweep_override()]
        with _explained():
            return self._load(self._for_loader(single), self.config_name)

    def in_hydras_terms(self, arguments: Sequence[str]) -> list[str]:
        """One job's arguments, such that plain Hydra composes the same config from them."""
        typed = self._configured(tuple(arguments))[0].hydra.overrides
        values = [a for a in arguments if not self._is_for_loader(self.parse(a))]
        plain = [a for a in values if self.parse(a).key_or_group != "recipe"]
        return [*typed.hydra, *typed.task, *plain]

    def _parse(self, argument: str) -> Override:
        try:
            return self._parser.parse_overrides([argument])[0]
        except HydraException as error:
            raise InputError(
                f"cannot read {argument!r} ({str(error).splitlines()[0]}). Write KEY=VALUE, "
                "and quote a value that has special characters: \"KEY='a (b)'\""
            ) from error

    def _expand(self, arguments: Sequence[str]) -> list[tuple[str, ...]]:
        return expand(map(self.parse, arguments))

    def _command_lines(self, experiment: str) -> list[list[str]]:
        """An experiment that is no single grid lists several under `sweeps`."""
        with _explained():
            lines = OmegaConf.select(OmegaConf.load(self.file("experiment", experiment)), "sweeps")
        if not (lines is None or OmegaConf.is_list(lines)):
            raise InputError(f"`sweeps` in experiment {experiment} must list command lines")
        return [shlex.split(line) for line in lines or ()]

    def _is_for_loader(self, override: Override) -> bool:
        key = override.key_or_group
        is_group = key != "recipe" and "." not in key and self.options(key)
        return override.is_hydra_override() or bool(is_group and type(override.value()) is not dict)

    def _for_loader(self, arguments: Sequence[str]) -> tuple[str, ...]:
        """The choices of config groups, and Hydra's own settings."""
        lines = []
        for override in filter(self._is_for_loader, map(self.parse, arguments)):
            group, value, line = override.key_or_group, override.value(), str(override.input_line)
            if not (override.is_hydra_override() or override.is_delete()):
                for name in map(str, value if isinstance(value, list) else [value]):
                    if name not in self.options(group):
                        self.file(group, name)
                if group == "experiment" and self._command_lines(str(value)):
                    continue
            lines.append(f"+{line.lstrip('+')}" if group == "experiment" else line)
        return tuple(lines)

    def _load_groups(self, lines: tuple[str, ...], config_name: str) -> DictConfig:
        # A config.yaml of the user's may lack what ours says to Hydra.
        replaced = any((root / "config.yaml").is_file() for root in self.own)
        lines = (*FOR_HYDRA, *lines) if replaced else lines
        loaded = self.loader.load_configuration(config_name, list(lines), RunMode.RUN)
        loaded.hydra.runtime.output_dir = RUN_DIR
        return loaded

    def _configure(self, arguments: tuple[str, ...]) -> tuple[DictConfig, DictConfig, Settings]:
        """The groups, then the recipe, then the experiment, then the values on the command line."""
        lines = self._for_loader(arguments)
        values = [o for o in map(self.parse, arguments) if not self._is_for_loader(o)]
        tree = _job_part(loaded := self._load(lines, self.config_name))
        choices = dict(loaded.hydra.runtime.choices)
        model, objective = choices["model"], choices["objective"]

        # These values decide which recipe applies.
        early = [o for o in values if re.match(r"(recipe|output_dir|dataset)\b", o.key_or_group)]
        apply_values(early, tree, model)
        dataset, output_dir = (
            dataset_name(tree.dataset, choices["dataset"]),
            _output_dir(loaded, tree),
        )
        # Our recipes are not meant for someone else's model of the same name.
        shadowed = any((root / "model" / f"{model}.yaml").is_file() for root in self.own)
        roots = self.own if shadowed else [*self.own, CONF]
        recipe = find_recipe(str(tree.recipe), model, dataset, objective, roots, Path(output_dir))
        sections = recipe.for_objective(tree.objective.get("_target_"))
        if choices.get("scheduler") or "scheduler._target_" in (o.key_or_group for o in values):
            sections.pop("scheduler", None)  # Its arguments are another scheduler's.
        with_recipe = [f"+recipe={self._stored(OmegaConf.to_yaml(sections))}"] if sections else []
        with_recipe = [line.lstrip("+") if "recipe" in choices else line for line in with_recipe]
        if (metric := choices.get("metric") or tree.dataset.get("metric", "acc")) not in METRICS:
            self.file("metric", str(metric))
            lines = (*lines, f"metric={metric}")

        tree = _job_part(loaded := self._load((*lines, *with_recipe), self.config_name))
        edits = [key for line in lines if (key := self.parse(line).key_or_group) in EXTRA_GROUPS]
        if with_recipe and (choices.get("experiment") or self.config_name != "config"):
            main = (f"{group}={choices[group]}" for group in MAIN_GROUPS)
            plain, ours = _flat(self._load((*main, *with_recipe), "config")), _flat(tree)
            edits += [key for key in ours if key not in plain or plain[key] != ours[key]]
        edits += apply_values(values, tree, model)
        tree.output_dir = output_dir
        if choices.get("metric"):
            OmegaConf.update(tree, "dataset.metric", metric, force_add=True)
        return (
            loaded,
            tree,
            Settings(
                config=_resolve(loaded, tree, tree.seed),
                model=slug(model),
                dataset=dataset,
                objective=objective,
                recipe=recipe.label,
                tuned_on=recipe.search.get("split"),
                tuned_on_hash=recipe.search.get("split_hash"),
                edits=[
                    k for k in edits if with_recipe and k.startswith((*SECTIONS, *EXTRA_GROUPS))
                ],
                overrides=[],
                import_paths=[str(path) for path in (Path.cwd(), *self.own)],
            ),
        )


def _store(recipe: str) -> str:
    """Make a recipe an option of its group, so that Hydra merges it in its place."""
    name = f"found_{uuid.uuid4().hex[:8]}"
    ConfigStore.instance().store(name, OmegaConf.create(recipe), "recipe", package="_global_")
    return name


def _flat(tree: DictConfig) -> dict[str, Any]:
    return flatten(OmegaConf.to_container(tree))  # type: ignore[arg-type]


def _job_part(loaded: DictConfig) -> DictConfig:
    """A copy without the `hydra` section."""
    tree = OmegaConf.masked_copy(loaded, [str(key) for key in loaded if key != "hydra"])
    OmegaConf.set_struct(tree, True)
    return tree


def _output_dir(loaded: DictConfig, tree: DictConfig) -> str:
    """`hydra.run.dir` and `hydra.sweep.dir` are other names for `output_dir`."""
    for section in (loaded.hydra.run, loaded.hydra.sweep):
        if (folder := _flat(section)["dir"]) != "${output_dir}":
            OmegaConf.update(tree, "output_dir", folder)
    with patch.object(HydraConfig.instance(), "cfg", loaded):
        return absolute(tree.output_dir)


def _resolve(loaded: DictConfig, tree: DictConfig, seed: Any) -> dict[str, Any]:
    tree.seed = seed
    with patch.object(HydraConfig.instance(), "cfg", loaded):  # For `${hydra:...}`.
        tree.data_dir = absolute(tree.data_dir or default_data_dir())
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
