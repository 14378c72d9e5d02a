from __future__ import annotations

from svmcli.cli.command import Section, command
from svmcli.cli.genome_options import CLASS, LINES, REFERENCE, WINDOW
from svmcli.cli.options import (
    NO_OUTPUT_HEADER,
    OUTPUT,
    ROW_FORMATS,
    SCHEDULER,
    model_option,
    to_option,
)
from svmcli.cli.paths import INPUTS, load_model, result_stream
from svmcli.io.options import ReadOptions
from svmcli.io.output import output_format

SCORING = Section(
    "Model and genome",
    model_option("A model of DNA sequences. Required.", required=True),
    REFERENCE,
    WINDOW,
    CLASS,
)


@command(
    INPUTS,
    SCORING,
    Section("Output", OUTPUT, to_option(ROW_FORMATS), NO_OUTPUT_HEADER, SCHEDULER),
    LINES,
    examples=[
        "svm variants -m ctcf.model --reference hg38.fa calls.vcf.gz -o effects.tsv",
        "bcftools view calls.bcf | svm variants -m ctcf.model --reference hg38.fa",
    ],
)
def variants(
    *,
    paths: tuple[str, ...],
    model_path: str,
    reference: str,
    window: int | None,
    class_name: str | None,
    reading: ReadOptions,
    output: str | None,
    to: str | None,
    no_output_header: bool,
    scheduler: str | None,
) -> None:
    """Score the variants of VCF files: one row for each ALT allele, in order.

    Each allele is scored in the middle of a window of the genome, and delta is alt_score minus
    ref_score. An allele without a sequence, such as <DEL>, keeps its row, with no scores.
    """
    from svmcli.analysis.genome.effects import COLUMNS, effect_rows
    from svmcli.analysis.genome.lines import LineReader
    from svmcli.analysis.genome.reference import open_genome
    from svmcli.analysis.genome.scorer import Scorer
    from svmcli.analysis.genome.vcf import read_alleles
    from svmcli.analysis.workers import workers
    from svmcli.io.rows import format_header

    scorer = Scorer.of(load_model(model_path), class_name, window)
    to, reader = output_format(output, to, ROW_FORMATS), LineReader(reading)
    with (
        workers(scheduler) as pool,
        open_genome(reference) as genome,
        result_stream(output) as stream,
    ):
        alleles = (allele for path in paths for allele in read_alleles(path, genome, reader))
        batches = effect_rows(scorer, genome, alleles, pool, to)
        first = next(batches, b"")  # a file that fails at once leaves no header behind
        stream.write(first if no_output_header else format_header(COLUMNS, to) + first)
        for rows in batches:
            stream.write(rows)
    reader.finish()
