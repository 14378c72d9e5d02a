"""The parts of the search that its speed rests on."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from svmcli.analysis.tuning.bench import Bench
from svmcli.analysis.tuning.candidates import Candidate, Term, call
from svmcli.analysis.tuning.rounds import plan_rounds
from svmcli.kernels.choice import KernelChoice
from svmcli.model.options import TrainingOptions
from svmcli.records import Kind, Records
from tests.kernels.samples import sequences


def labelled(count, seed=0):
    labels = ["rare" if number < 10 else "ab"[number % 2] for number in range(count)]
    random = np.random.default_rng(seed)
    values = ["".join(random.choice(list("ACGT"), 30)) for _ in range(count)]
    return replace(
        Records.of(Kind.SEQUENCE, values, labels), ids=[f"{seed}.{n}" for n in range(count)]
    )


@pytest.mark.parametrize("memory", [1, 1 << 30], ids=["nothing kept", "values stored"])
@pytest.mark.parametrize("curve", [None, call("rbf"), call("poly", degree=2)])
def test_kept_terms_give_the_kernel_that_the_expression_names(curve, memory):
    values = sequences(np.random.default_rng(0), 40, "ACGT", 60)
    records = Records.of(Kind.SEQUENCE, values, ["a", "b"] * 20)
    (round,) = plan_rounds(records, None, 500, 2, 0)
    bench = Bench(round, ["a", "b"], TrainingOptions(memory=memory), "mcc")
    gapped = Term(0, call("gkm", l=6, k=3, estimator="counts"))
    for weight in (0.5, 4):
        candidate = Candidate((gapped, Term(1, call("positional", k=3), weight)), curve, 0.5)
        fitted, split = bench.fit(candidate, 1), round.splits[1]
        choice = KernelChoice(candidate.expression(fitted.spreads))
        kernel, gram = choice.fit(split.training, learning=True)
        assert_allclose(fitted.grams[0].block(fitted.grams[0]), gram.block(gram))
        expected = gram.block(kernel.bind(split.held_out[0]))
        assert_allclose(fitted.grams[0].block(fitted.grams[1]), expected)


@pytest.mark.parametrize("validated", [False, True])
def test_rounds_grow_keep_every_class_and_never_split_a_group(validated):
    records = labelled(6000)
    records = replace(records, groups=[str(number % 1500) for number in range(6000)])
    validation = labelled(100, seed=1) if validated else None
    rounds = plan_rounds(records, validation, 300, 5, 0)
    assert [round.size for round in rounds] == [300, 900, 2700, 6000 if validated else 4800]
    for split in (split for round in rounds for split in round.splits):
        assert set(split.training.labels) == {"a", "b", "rare"}
        for part in split.held_out:
            assert not set(part.ids) & set(split.training.ids)
            assert not set(part.groups or ()) & set(split.training.groups)
    scored = [name for split in rounds[-1].splits for part in split.held_out for name in part.ids]
    assert sorted(scored) == sorted((validation or records).ids)
