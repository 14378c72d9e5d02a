"""One module for each command, loaded when it is asked for.

Help must stay instant, so a module imports whatever needs NumPy or Rich inside its function.
"""

COMMANDS = {
    "train": "Learn a model from labelled records.",
    "predict": "Label new records with a model.",
    "evaluate": "Test a model, or cross-validate training options.",
    "inspect": "Show what a model is and how it was made.",
    "featurize": "Write each record's explicit features.",
    "kernel": "Write the matrix of kernel values.",
    "completion": "Print the completion script for a shell.",
}
