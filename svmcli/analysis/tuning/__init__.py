"""The search behind `svm tune`; docs/tuning.md describes it."""
