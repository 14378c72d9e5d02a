"""Finds labels in the headers of FASTA, FASTQ and GenBank records."""

import re
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from svmcli.errors import DataError, listing, warn

STATED = re.compile(
    r"""(?<![^\s|;,\[]) (label|class) [ ]? = (?:[ ](?!\S*=))?
    (?: "([^"]*)" | '([^']*)'
      | ((?:[^\s|;,\]]++|,(?![\w]+=|\s|$))*+)     # one word,
        ((?:[ ]+[^\s|;=\[\]]++(?!=))*+)           # and those before the next key
    )""",
    re.IGNORECASE | re.VERBOSE,
)
OTHER_PAIR = re.compile(r"""\[[^\[\]=]*+=[^\[\]]*+\]|(?<!\S)[^\s=]++=(?:"[^"]*"|\S*)""")
COUNTED = (
    re.compile(r"(?!chr)(\D*[^\W\d_])[\s_.:#-]?\d+"),  # pos_1, pos 1, A1
    re.compile(r"(?!chr)(\S+)[\s_-]\d+"),  # class1_17
    re.compile(r"(?!chr)[A-Za-z_]*\d+[_.:-](.+)"),  # seq1_pos, seq1_0
)


def _after_id(header: str) -> str:
    pieces = OTHER_PAIR.split("".join(header.split(None, 1)[1:]))
    return pieces[0].strip(" \t|") or pieces[-1].strip(" \t|")


def _last_field(header: str) -> str:
    _, bar, last = header.rpartition("|")
    return last.strip() if bar and "=" not in last else ""


def _uncounted(pattern: re.Pattern[str]) -> Callable[[str], str]:
    def label(header: str) -> str:
        found = pattern.fullmatch(header) or pattern.fullmatch(header.partition(" ")[0])
        return found[1] if found and "=" not in found[1] else ""

    return label


class Rule(NamedTuple):
    description: str
    label: Callable[[str], str]


RULES = {
    "last-field": Rule("the last '|' field of the header", _last_field),
    "after-id": Rule("the text after the id", _after_id),
    "word-counter": Rule("the id without its counter", _uncounted(COUNTED[0])),
    "label-counter": Rule("the id without its last number", _uncounted(COUNTED[1])),
    "counter-label": Rule("the id after its counter", _uncounted(COUNTED[2])),
    "header": Rule("the whole header", lambda header: "" if "=" in header else header),
}


def stated_labels(headers: list[str]) -> list[str] | None:
    """The values of `label=` or `class=`, if any header has one; several are on separate lines."""
    found = [STATED.findall(header) if "=" in header else [] for header in headers]
    if not any(found):
        return None
    for row, pairs in enumerate(found):
        if len(pairs) > 1:  # beside a label, the class is the organism's
            found[row] = [pair for pair in pairs if pair[0].lower() == "label"] or pairs
    words = ["\n".join(["".join(pair[1:4]) for pair in pairs]) for pairs in found]
    rests = [pairs[0][4] if pairs else "" for pairs in found]
    if not any(rests):
        return words
    # `label=trait A` is one label, but in `label=pos chr1:5-9` the rest is a description.
    phrases = [word + rest for word, rest in zip(words, rests, strict=True)]
    if len(set(words)) > 1 and not _repeats(phrases):
        return words
    if 1 < len(set(words)) < len(set(phrases)):
        warn(
            f"labels run on past a space, as in {listing(sorted(set(phrases)), 3)}; "
            r"to stop at it, give --label-regex 'label=(\S+)'"
        )
    return phrases


def guess_rule(files: list[list[str]], source: str, required: bool) -> str | None:
    """The rule that fits the headers of these files. It is an error if several disagree."""
    headers = [header for file in files for header in file]
    fitting: dict[str, list[str]] = {}
    for key, rule in RULES.items():
        if sum(bool(rule.label(header)) for header in headers[:20]) * 2 < len(headers[:20]):
            continue
        labels = list(map(rule.label, headers))
        # Two bare names are labels only where labels are needed and nothing else gives them.
        if key == "header" and len(headers) == 2 and (fitting or not required):
            continue
        # Ids recur from file to file, so only repeats within one file count.
        if len(files) > 1 and all(len(set(map(rule.label, file))) == len(file) for file in files):
            continue
        if _fits(labels) and not _is_counter(labels, files):
            fitting[key] = labels
    if len({_partition(labels) for labels in fitting.values()}) > 1:
        if not required:
            return None
        candidates = "; ".join(_candidate(key, labels) for key, labels in fitting.items())
        raise DataError(
            f"the headers give labels in several ways: {candidates}. {_remedy(headers)}", source
        )
    return next(iter(fitting), None)


def no_labels(headers: list[str], source: str) -> DataError:
    tried = ((key, list(map(RULES[key].label, headers[:200]))) for key in RULES)
    candidates = "; ".join([_candidate(key, labels) for key, labels in tried if any(labels)][:3])
    return DataError(
        f"the headers give no labels with two classes or more ({candidates or 'they are empty'}). "
        + _remedy(headers),
        source,
    )


def _candidate(key: str, labels: list[str]) -> str:
    classes = [label[:30] for label in dict.fromkeys(labels) if label]
    return f"{RULES[key].description} gives {listing(classes, 2)}"


def _remedy(headers: list[str]) -> str:
    name = (headers[0].split() or ["s1"])[0][:40]
    return (
        f"Write headers like '>{name} label=A', give one file for each class, "
        "or use --labels or --label-regex"
    )


def _repeats(labels: list[str]) -> bool:
    classes = len(set(labels))
    return len(labels) == 2 or (classes < len(labels) and classes <= max(10, len(labels) / 2))


def _fits(labels: list[str]) -> bool:
    given = [label for label in labels if label]
    return len(given) * 4 >= len(labels) * 3 and len(set(given)) > 1 and _repeats(given)


def _partition(labels: list[str]) -> tuple[int, ...]:
    numbers: dict[str, int] = {}
    return tuple(numbers.setdefault(label, len(numbers)) for label in labels)


def _is_counter(labels: list[str], files: list[list[str]]) -> bool:
    """Whether the labels only number the records of each file, or of each run of like headers."""
    if set(labels) == {"0", "1"}:
        return False
    series = defaultdict(list)
    placed = ((number, header) for number, file in enumerate(files) for header in file)
    for (number, header), label in zip(placed, labels, strict=True):
        if not (parts := re.fullmatch(r"(.*\D|)(\d{1,18}+)(\D*+)", label)):
            return False
        series[number, header.removesuffix(label), parts[1], parts[3]].append(int(parts[2]))
    steps = [after > before for counts in series.values() for before, after in pairwise(counts)]
    # A long count may start again where files were joined.
    return 2 * len(steps) >= len(labels) and (all(steps) or sum(steps) > 0.9 * len(steps) > 9)
