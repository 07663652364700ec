"""For multirun.sh: exit with 0 if the dataset that the arguments name can be had."""

import sys

from hydra.utils import instantiate

from pgnn.config.composer import Composer
from pgnn.errors import InputError

if __name__ == "__main__":
    arguments = [a for a in sys.argv[1:] if a.startswith(("dataset=", "data_dir="))]
    settings = Composer().compose(arguments).config["dataset"]
    del settings["metric"], settings["scale"]
    try:
        instantiate(settings).read(None)
    except InputError as error:
        sys.exit(str(error))
