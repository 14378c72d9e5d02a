import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from svmcli.errors import UsageError
from svmcli.features.words import Dictionary
from svmcli.kernels.choice import KernelChoice
from svmcli.records import Kind, Records
from tests.kernels.samples import fit, matrix


def of(*texts):
    return Records.of(Kind.TEXT, list(texts))


def features(expression, *texts):
    kernel, gram = fit(expression, of(*texts))
    columns, values = gram.features.row(0)
    return dict(zip(np.array(kernel.feature_names())[columns], values, strict=True))


def random_texts(seed, count=30):
    random = np.random.default_rng(seed)
    words = [f"w{number}" for number in range(40)]
    return [" ".join(random.choice(words, random.integers(1, 25))) for _ in range(count)]


def test_the_worked_example():
    texts = of(
        "to be or not to be that is the question.", "please answer the question given below."
    )
    assert len(fit("bow", texts)[0].feature_names()) == 12
    assert matrix("bow", texts).tolist() == [[14, 2], [2, 6]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don't STOP, I said 42x!", ["don", "t", "stop", "i", "said", "42x"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("ΟΔΟΣ οδος Éa", ["οδοσ", "éa"]),
        ("3D电影院 ok👍", ["3d", "电", "电影", "影", "影院", "院", "ok", "👍"]),
    ],
)
def test_words(text, words):
    assert Dictionary().tokenise([text], lowercase=True).new_words == words


def test_tfidf_of_word_pairs_equals_scikit_learns_on_new_text():
    train, test = random_texts(0), random_texts(1)
    peer = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True).fit(train)
    kernel, gram = fit("bow(ngrams=2)", of(*train), learning=True)
    assert sorted(kernel.feature_names()) == peer.get_feature_names_out().tolist()
    expected = (peer.transform(test) @ peer.transform(train).T).toarray()
    assert_allclose(kernel.bind(of(*test)).block(gram), expected, atol=1e-12)


def test_character_ngrams_equal_scikit_learns():
    texts = random_texts(2)
    counts = CountVectorizer(analyzer="char", ngram_range=(1, 4)).fit_transform(
        f" {t} " for t in texts
    )
    assert_allclose(matrix("bow(unit=char, ngrams=4)", of(*texts)), (counts @ counts.T).toarray())


def test_word_weights():
    text = "The Bank of the bank"
    assert features("bow(capital_weight=3)", text) == {"the": 4, "bank": 4, "of": 1}
    assert features("bow(length_power=1)", text) == {"the": 6, "bank": 8, "of": 2}
    assert features("bow(stopwords=english, ngrams=2)", text) == {"bank": 2}
    assert features("bow(stopword_weight=0.5)", text) == {"the": 1, "bank": 2, "of": 0.5}
    assert features("bow(weighting=binary, min_count=2)", text) == {"the": 1, "bank": 1}
    assert set(features("bow(lowercase=false)", text)) == set(text.split())


def test_a_stopword_file_is_kept_with_the_kernel(tmp_path):
    path = tmp_path / "common.txt"
    path.write_text("Bank\nof\n")
    kernel, _ = fit(f"bow(stopwords='{path}')", of("the bank of the river"))
    path.unlink()
    assert kernel.bind(of("the bank")).diagonal().tolist() == [1]


def test_coverage_counts_unknown_words():
    kernel, _ = fit("bow(ngrams=2)", of("red green", "green blue"))
    coverage = kernel.bind(of("green red mauve", "taupe", "")).coverage
    assert (coverage.known.tolist(), coverage.unknown.tolist()) == ([2, 0, 0], [1, 1, 0])


def test_nb_scales_by_the_log_ratio_of_the_records_taking_part():
    gram = fit("bow(weighting=nb)", of("good good fun", "good plot", "bad plot", "held out bad"))[1]
    scale = gram.label_scale(np.array([1.0, 1, -1, 0]))
    positive, negative = np.array([3, 2, 2, 1]), np.array([1, 1, 2, 2])
    expected = np.abs(np.log(positive / 8 / (negative / 6)))
    assert_allclose(scale / scale[0], [*expected / expected[0], 0, 0])


@pytest.mark.parametrize("expression", ["rbf(bow(weighting=nb))", "bow(weighting=nb) + gkm"])
def test_nb_needs_a_linear_model(expression):
    with pytest.raises(UsageError, match="linear model"):
        KernelChoice(expression)
