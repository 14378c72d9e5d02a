"""The reasons behind a model's answers: its strongest features, motifs, and parts of records."""
