"""The Python peers, each as the short script that its user would write: `peers.py JOB ARGS`."""

import pickle
import sys
from pathlib import Path


def _svc(intel):
    if intel == "intel":
        from sklearnex.svm import SVC
    else:
        from sklearn.svm import SVC
    return SVC


def _svmlight(path):
    from sklearn.datasets import load_svmlight_file

    # Both of scikit-learn's SVCs are faster on these as a dense matrix.
    features, labels = load_svmlight_file(path, n_features=123)
    return features.toarray(), labels


def _documents(path):
    lines = Path(path).read_text().split("\n")[1:-1]
    labels, texts = zip(*(line.split("\t", 1) for line in lines), strict=True)
    return list(texts), list(labels)


def _save(model, path):
    Path(path).write_bytes(pickle.dumps(model))


def _predict(model, features, labels):
    predicted = pickle.loads(Path(model).read_bytes()).predict(features)
    Path("peer.out").write_text("\n".join(map(str, predicted)))
    print((predicted == labels).mean())


def rbf_train(intel, path, model):
    _save(_svc(intel)(gamma=0.05, C=1, cache_size=2000).fit(*_svmlight(path)), model)


def rbf_predict(model, path):
    _predict(model, *_svmlight(path))


def digits_train(path, gamma, model):
    import numpy as np

    table = np.loadtxt(path, delimiter=",", skiprows=1)
    _save(_svc("")(gamma=float(gamma), cache_size=2000).fit(table[:, 1:], table[:, 0]), model)


def text_train(calibrated, path, model):
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    machine = LinearSVC()
    if calibrated == "sigmoid":
        machine = CalibratedClassifierCV(machine, ensemble=False)
    pipeline = make_pipeline(TfidfVectorizer(sublinear_tf=True), machine)
    _save(pipeline.fit(*_documents(path)), model)


def text_predict(model, path):
    _predict(model, *_documents(path))


def fasttext_train(path, model):
    import fasttext

    fasttext.train_supervised(path, epoch=25, lr=1.0, thread=1, verbose=0).save_model(model)


def fasttext_predict(model, path):
    import fasttext

    print(fasttext.load_model(model).test(path)[1])


def parse_fasta(path):
    from Bio.SeqIO.FastaIO import SimpleFastaParser

    with open(path) as file:
        print(sum(1 for _ in SimpleFastaParser(file)))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
