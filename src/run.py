"""Train one model, or a sweep with -m: `python src/run.py -m model=pgnn,gcn seed='range(5)'`."""

import sys

from pgnn.cli import main

if __name__ == "__main__":
    sys.exit(main(["run", *sys.argv[1:]]))
