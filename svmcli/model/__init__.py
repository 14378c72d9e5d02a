"""Training, calibration and the model file."""
