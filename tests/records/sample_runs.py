"""Records with made-up scores, written as a run would write them."""

import hashlib
import json
from dataclasses import fields

from pgnn.records.folder import RunFolder
from pgnn.records.record import Job, Record


def digest(*parts):
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


def record(model="gcn", dataset="cora", seed=0, score=80.0, *, typed=None, settings=None, **rest):
    """A finished run. `typed` and `settings` both change its config, but only `typed` was typed."""
    config = {
        "model": {"hidden": 16, "dropout": 0.5},
        "dataset": {},
        "split": {"index": rest.get("split_index", 0)},
        "trainer": {"max_epochs": 200},
    }
    changes = (settings or {}) | (typed or {})
    for key, value in changes.items():
        section, _, name = key.partition(".")
        config.setdefault(section, {})[name] = value
    split_index = rest.pop("split_index", 0)
    identity = {
        "model": model,
        "dataset": dataset,
        "objective": "supervised",
        "split": "public",
        "recipe": "published",
        "metric": "acc",
        "data_hash": digest(dataset),
        "code_hash": digest("code"),
    }
    identity |= {key: rest.pop(key) for key in identity.keys() & rest.keys()}
    config_id = digest(identity, changes)
    overrides = {"model": model, "dataset": dataset, "seed": seed} | (typed or {})
    metrics = {"val_loss": 0.7, "val_acc": 0.5, "test_acc": 0.5}
    metrics |= {f"val_{identity['metric']}": 0.79, f"test_{identity['metric']}": score / 100}
    values = {
        "run_id": digest(config_id, split_index, seed),
        "config_id": config_id,
        "split_index": split_index,
        "seed": seed,
        "config": config,
        "edits": [],
        "overrides": [f"{key}={value}" for key, value in overrides.items()],
        "command": f"pgnn run -m model={model}",
        "metrics": metrics,
        "epochs": 3,
        "best_epoch": 2,
        "fit_seconds": 1.5,
        "versions": {"pgnn": "0.1.0", "torch": "2.13.0"},
        "device": "cpu",
        "finished_at": "2026-01-01T00:00:00+00:00",
    }
    return Record(**identity, **(values | rest))


def job_of(result):
    return Job(**{field.name: getattr(result, field.name) for field in fields(Job)})


def plan(output_dir, result):
    folder = RunFolder.of(result, output_dir)
    folder.path.mkdir(parents=True, exist_ok=True)
    folder.job.write_text(job_of(result).to_json())
    return folder


def finish(output_dir, result):
    folder = plan(output_dir, result)
    folder.result.write_text(result.to_json())
    return folder


def fail(output_dir, result, cause):
    folder = plan(output_dir, result)
    folder.failure.write_text(cause)
    return folder


def sweep(output_dir, model, scores, dataset="cora", **rest):
    """Finish one run for each score, with seeds from 0."""
    return [
        finish(output_dir, record(model, dataset, seed, score, **rest))
        for seed, score in enumerate(scores)
    ]
