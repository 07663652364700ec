#!/usr/bin/env bash
# Make the virtual environment if need be, and run the tests. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
./multirun.sh setup dev
python=${PGNN_VENV:-.venv}/bin/python
"$python" -m compileall -q src  # Once, and not in each process that the tests start.
exec "$python" -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal "$@"
