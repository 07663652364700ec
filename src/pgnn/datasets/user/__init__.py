"""The user's own graph. Tables pass through `reading`, then `headers`, then `graph`."""
