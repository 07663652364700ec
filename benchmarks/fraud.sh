#!/usr/bin/env bash
# The runs behind docs/rare-classes.md: benchmarks/fraud.sh FOLDER [KEY=VALUE...]
set -euo pipefail
folder=$1
for kind in mixed mules rings collectors takeovers; do
    python "$(dirname "$0")/transfers.py" "$folder/$kind" --fraud $kind
    bank=(dataset=files "dataset.name=$kind" "dataset.nodes=$folder/$kind/accounts.csv"
        "dataset.edges=$folder/$kind/transfers.csv" dataset.directed=true
        dataset.metric=average_precision logger=none "output_dir=$folder/outputs" "${@:2}")
    python -m pgnn run -m "${bank[@]}" model=pgnn
    python -m pgnn run -m "${bank[@]}" model=boosted_trees model.neighbours=false,true \
        features.neighbour_labels=false,true
done
python -m pgnn table "$folder/outputs"
