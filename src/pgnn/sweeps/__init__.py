"""Many runs: their plan, their launcher and their progress."""
