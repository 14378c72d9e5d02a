"""What is done with models and kernels: scoring, evaluating, tuning, explaining."""
