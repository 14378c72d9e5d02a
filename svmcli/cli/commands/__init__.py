"""One module for each command, loaded when it is asked for.

Help must stay instant, so a module imports whatever needs NumPy or Rich inside its function.
"""

COMMANDS = {
    "train": "Learn a model from labelled records.",
    "predict": "Label new records with a model.",
    "evaluate": "Test a model, or cross-validate training options.",
    "tune": "Search for the best kernel and C.",
    "inspect": "Show what a model is and how it was made.",
    "featurize": "Write each record's explicit features.",
    "kernel": "Write the matrix of kernel values.",
    "embed": "Give each record coordinates, by kernel PCA, ICA or CCA.",
    "cluster": "Group records by kernel k-means.",
    "explain": "Show the features and motifs behind a model's answers.",
    "extract": "Make a training set from peaks and a genome.",
    "scan": "Score sliding windows along a genome.",
    "variants": "Score the effects of variants in a VCF file.",
    "import": "Convert a model of LIBSVM or LS-GKM.",
    "completion": "Print the completion script for a shell.",
}
