from __future__ import annotations

from svmcli.cli.command import Section, command, option
from svmcli.cli.genome_options import BASES, CLASS, LINES, WINDOW
from svmcli.cli.options import OUTPUT, SCHEDULER, model_option
from svmcli.cli.paths import INPUTS, SOURCE, load_model, result_stream
from svmcli.cli.values import NUMBER, PROBABILITY
from svmcli.errors import UsageError, warn
from svmcli.io.options import ReadOptions
from svmcli.io.output import output_format
from svmcli.io.sources import source_name

WINDOWS = Section(
    "Model and windows",
    model_option("A model of sequences. Required.", required=True),
    WINDOW,
    option("--step", "Bases between windows. Default: a tenth of one.", type=BASES, metavar="N"),
    option("--regions", "Give scores only within these.", type=SOURCE, metavar="BED"),
    CLASS,
)
RESULT = Section(
    "Output",
    OUTPUT,
    option("--min-score", "Write BED of the windows that reach this score.", type=NUMBER),
    option("--min-probability", "The same, by the class's probability.", type=PROBABILITY),
    SCHEDULER,
)


@command(
    INPUTS,
    WINDOWS,
    RESULT,
    LINES,
    examples=[
        "svm scan -m ctcf.model hg38.fa --window 200 --step 20 -o ctcf.bedGraph",
        "svm scan -m ctcf.model hg38.fa --regions open.bed --min-probability 0.95 -o hits.bed",
    ],
)
def scan(
    *,
    paths: tuple[str, ...],
    model_path: str,
    window: int | None,
    step: int | None,
    regions: str | None,
    class_name: str | None,
    reading: ReadOptions,
    output: str | None,
    min_score: float | None,
    min_probability: float | None,
    scheduler: str | None,
) -> None:
    """Score sliding windows along a genome, as bedGraph.

    Each window gives its score to its central --step bases; one that is mostly N is left out.
    With a threshold, the output is BED of the passing windows, merged, with their best score.
    """
    from svmcli.analysis.genome.intervals import read_intervals
    from svmcli.analysis.genome.lines import LineReader
    from svmcli.analysis.genome.reference import open_genome
    from svmcli.analysis.genome.scanning import Scan
    from svmcli.analysis.genome.scorer import Scorer
    from svmcli.analysis.workers import workers

    if len(paths) > 1:
        raise UsageError("a genome is one file; join its parts with: cat *.fa | svm scan ...")
    output_format(output, None, ("bedGraph", "bed", "tsv"))  # refuses a name such as x.bw
    if not regions:
        LINES.refuse("without --regions")
    scorer = Scorer.of(load_model(model_path), class_name, window)
    job = Scan(scorer, step or max(1, scorer.window // 10), min_score, min_probability)
    with workers(scheduler) as pool, open_genome(*paths) as genome, result_stream(output) as stream:
        reader = LineReader(reading)
        limits = read_intervals(regions, genome, reader) if regions else None
        reader.finish()
        if regions and not limits:
            warn(f"{source_name(regions)} has no regions")
        for rows in job.run(genome, limits, pool):
            stream.write(rows)
