"""The way into the `wandb` package: late, silent, and never through a prompt."""

import os
from typing import Any

# Keys of a run's W&B summary. They hold text, which W&B hands back unchanged.
JOB_KEY = "pgnn_job"
RECORD_KEY = "pgnn_record"
FAILURE_KEY = "pgnn_failure"


def import_wandb() -> Any:
    """Import `wandb`, which takes a second, with its chatter and its error reporting off."""
    os.environ.setdefault("WANDB_SILENT", "true")
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    import wandb

    return wandb


def is_logged_in() -> bool:
    """Whether W&B has credentials for its server. The server is not asked."""
    server = import_wandb().setup().settings.base_url
    # The public `wandb.login` would also rewrite the user's settings file.
    from wandb.sdk.lib.wbauth import authenticate_session

    found = authenticate_session(host=server, source="pgnn", prompt=False, update_session=False)
    return found is not None
