"""One run: its identity, training it, saving it, and predicting from it."""
