# No callbacks, even where an experiment has some.
