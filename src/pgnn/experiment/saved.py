from pgnn.runs.saved import SavedModel as SavedModel
