"""The graphs that pgnn downloads or generates."""
