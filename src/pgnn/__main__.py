import sys

from pgnn.cli import main

sys.exit(main())
