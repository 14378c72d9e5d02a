"""Records as matrices of named features."""
