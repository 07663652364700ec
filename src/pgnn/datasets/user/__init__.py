"""The user's own graph. Tables pass through `reading`, then `inputs`, then `graph`."""
