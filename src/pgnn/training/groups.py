"""Optimiser groups, chosen by patterns on parameter names."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Any

from torch import nn

from pgnn.errors import InputError


def parameter_groups(
    model: nn.Module,
    groups: Mapping[str, Mapping[str, Any]],
    others: Iterable[nn.Parameter] = (),
    labels: int = 1,
) -> list[dict[str, Any]]:
    """A parameter joins the last group whose `match` fits its name, or else the default group.

    A group's `prior_labels` adds (prior_labels / labels)² to its weight decay.
    """
    parameters = dict(model.named_parameters())
    left = {name: value for name, value in parameters.items() if value.requires_grad}
    result = []
    for group, settings in reversed(list(groups.items())):
        options = dict(settings)
        pattern = options.pop("match")
        if "prior_labels" in options:
            share = (options.pop("prior_labels") / labels) ** 2
            options["weight_decay"] = options.get("weight_decay", 0.0) + share
        matched = [name for name in parameters if fnmatchcase(name, pattern)]
        if not matched:
            raise InputError(
                f"optimizer.groups.{group}.match is {pattern!r}, which matches no parameter; "
                f"the model has {', '.join(list(parameters)[:12])}"
            )
        result.append({"params": [left.pop(name) for name in matched if name in left], **options})
    result.append({"params": [*left.values(), *others]})
    return [group for group in result if group["params"]]
