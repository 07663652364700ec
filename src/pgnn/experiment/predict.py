from pgnn.runs.predict import restore as restore
