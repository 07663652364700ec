from pgnn.runs.restore import restore as restore
