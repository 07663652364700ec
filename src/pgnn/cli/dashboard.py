"""`pgnn dashboard`: create or update a project's workspace in W&B."""

import argparse
from collections.abc import Sequence

from pgnn.records.wandb_dashboard import update_dashboard


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="pgnn dashboard",
        description="Create or update the saved W&B view `pgnn`, and print its link.",
        epilog="Run it again when the project has a new dataset. Other views are left alone.",
    )
    parser.add_argument("project", metavar="ENTITY/PROJECT")
    print(update_dashboard(parser.parse_args(argv).project))
    return 0
