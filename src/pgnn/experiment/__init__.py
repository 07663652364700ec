"""From a config to objects, to one trial, to a sweep or a search."""
