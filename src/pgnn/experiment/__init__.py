"""The names that the examples of pgnn 0.1 import. They live in `pgnn.runs`."""
