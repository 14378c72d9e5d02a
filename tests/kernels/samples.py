"""Small random records of each kind, and expressions that cover every registered kernel."""

from pathlib import Path

from svmcli.kernels.choice import KernelChoice
from svmcli.records import Column, Kind, Records
from svmcli.sparse import Sparse

EXAMPLES = Path(__file__).parents[2] / "data/examples"
SENTENCE = "the a cat dog Bird runs sleeps quickly under over tree house 東京 naïve"
WORDS = SENTENCE.split()


def sequences(random, count, letters="ACGT", longest=70):
    return ["".join(random.choice(list(letters), random.integers(longest))) for _ in range(count)]


def dna(random, count):
    values = sequences(random, count - 3, "ACGT" * 10 + "N")
    return Records.of(Kind.SEQUENCE, [*values, "", "NNNNNNNN", "AC"])


def protein(random, count):
    return Records.of(Kind.SEQUENCE, sequences(random, count, "ELKFX" * 2 + "EL"))


def text(random, count):
    values = [" ".join(random.choice(WORDS, random.integers(12))) for _ in range(count)]
    return Records.of(Kind.TEXT, values)


def sets(random, count):
    members = [random.choice(list("abcdefgh"), random.integers(7)).tolist() for _ in range(count)]
    return Records.of(Kind.SET, [tuple(sorted(set(each))) for each in members])


def vectors(random, count):
    dense = random.normal(size=(count, 200)) * (random.random((count, 200)) < 0.015)
    return Records.of(Kind.VECTOR, Sparse.from_dense(dense))


def numbers(random, count):
    columns = (Column(name, Kind.NUMERIC, random.normal(size=count)) for name in "xyz")
    return Records([str(number) for number in range(count)], tuple(columns))


def trees(random, count):
    def tree(depth):
        children = [tree(depth - 1) for _ in range(random.integers(1, 3) if depth else 0)]
        return f"({random.choice(list('SN'))} {' '.join(children) or random.choice(WORDS[:3])})"

    return Records.of(Kind.TREE, [*(tree(random.integers(4)) for _ in range(count - 1)), ""])


def gram_matrix(random, count):
    points = random.normal(size=(count, 6))
    ids = [f"r{number}" for number in range(count)]
    columns = map(Column, ids, [Kind.NUMERIC] * count, points @ points.T)
    return Records(ids, tuple(columns))


def table(random, count):
    records = numbers(random, count)
    colours = Column("colour", Kind.NOMINAL, random.choice(["red", "blue", "NA"], count).tolist())
    return Records(records.ids, (*records.columns, colours))


def mixed(random, count):
    parts = table(random, count), dna(random, count), text(random, count)
    return Records(parts[0].ids, tuple(column for part in parts for column in part.columns))


def graph_file(folder, arrows, start="S", terminal="T"):
    """Writes a graph, and returns the expression that names it."""
    tables = (f'[[arrow]]\nfrom = "{a}"\nto = "{b}"\nkernel = "{k}"\n' for a, b, k in arrows)
    path = folder / "graph.toml"
    path.write_text(f'start = "{start}"\nterminal = "{terminal}"\n' + "".join(tables))
    return f"graph('{path}')"


def fit(expression, records, learning=False):
    return KernelChoice(expression).fit(records, learning=learning)


def matrix(expression, records):
    gram = fit(expression, records)[1]
    return gram.block(gram)


SAMPLES = {
    "spectrum(k=2)": dna,
    'spectrum(k=4, min_k=2, length_weight=0.5, strand="both")': dna,
    "spectrum(k=9, min_k=3)": dna,
    "spectrum(k=3)": protein,
    "spectrum(k=4)": text,
    'gkm(l=6, k=4, estimator="counts")': dna,
    "gkm(l=9, k=5, d=9, half_life=8)": dna,
    'gkm(l=14, k=7, estimator="counts")': dna,
    'gkm(l=5, k=3, estimator="counts")': protein,
    "mismatch(k=3)": dna,
    "mismatch(k=4, mismatches=2)": protein,
    "positional(k=4)": dna,
    'positional(k=3, width=6, anchor="center", strand="both")': dna,
    f"motif('{EXAMPLES}/motifs.txt', strand=both)": dna,
    "subsets": sets,
    "subsets(scale=false)": numbers,
    "subsets(spectrum(k=1))": dna,
    "anova(degree=3)": sets,
    "anova(degree=2)": table,
    "subtree": trees,
    "rbf(subtree(decay=0.5))": trees,
    f"graph('{EXAMPLES}/five-arrows.toml')": dna,
    "precomputed": gram_matrix,
    "poly(precomputed, degree=2) + 0.5 * precomputed": gram_matrix,
    "bow": text,
    'bow(ngrams=2, stopwords="english", capital_weight=2, length_power=0.5)': text,
    'bow(unit="char", ngrams=3, min_count=2)': text,
    "nominal": sets,
    "linear": vectors,
    "linear(scale=true)": table,
    "poly(degree=2)": table,
    "rbf": numbers,
    "rbf(gamma=0.5)": vectors,
    "sigmoid(gamma=0.1)": numbers,
    "rbf(mismatch(k=4))": dna,
    "mismatch(k=4) + 0.5 * positional(k=2) + 2": dna,
    "bow + spectrum(k=2) + linear": mixed,
    "(bow + 1) * spectrum(k=1) * rbf": mixed,
}

INDEFINITE = {"sigmoid"}
