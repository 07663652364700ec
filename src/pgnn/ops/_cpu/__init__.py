"""The compiled kernels behind the operators. Nothing here is public."""
