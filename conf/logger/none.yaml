_target_: pgnn.records.loggers.Logger
