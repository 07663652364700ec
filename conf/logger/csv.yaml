_target_: pgnn.records.loggers.CsvLogger
