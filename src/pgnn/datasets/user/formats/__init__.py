"""A reader for each kind of file. Each gives tables whose cells are text."""
