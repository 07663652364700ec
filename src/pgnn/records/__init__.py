"""What a run leaves behind: its record, its folder and its W&B run. Never imports torch."""
