"""Gives each record its label, from wherever the user keeps it, in one spelling for each class."""

import os
import re
from collections import Counter
from itertools import chain, groupby, islice
from typing import Any

from svmcli.errors import DataError, listing, warn
from svmcli.io import header_labels
from svmcli.io.chunks import LABEL_NAMES, Chunk, Request, shown
from svmcli.io.documents import printable
from svmcli.io.formats import read_chunks
from svmcli.io.options import ReadOptions
from svmcli.io.sources import split_name
from svmcli.io.values import category, lookalikes

NO_LABEL = ("", "?")
LIKE_NO_LABEL = {"NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null", "\\N"}
SPLIT_NAMES = re.compile("tr|train(ing)?|te|test(ing)?|dev|val|valid(ation)?|eval")


class Labeller:
    def __init__(self, request: Request, required: bool) -> None:
        self.options, self.required = request.options, required
        self.remembered = request.remembered
        self.spellings = {category(name): name for name in self.remembered.get("classes", ())}
        self.reading: dict[str, Any] = {}
        self.header_rule = self.remembered.get("header_rule")
        path = self.options.labels_file
        self.by_id = _read_labels_file(path, self.options.charset) if path else None

    def label(
        self, chunks: list[Chunk], columns: list[str | None], ids: list[list[str]]
    ) -> list[list[str]] | None:
        """Each chunk's labels, given its label column and ids; None if the input has none."""
        written = self._written(chunks, columns, ids)
        counts = Counter(chain.from_iterable(written))
        if not self.required and all(label.strip() in NO_LABEL for label in counts):
            self.reading = {}
            return None
        spelled = self._spell(counts)
        faults = self._faults(set(spelled.values()))
        labels = [list(map(spelled.__getitem__, part)) for part in written]
        for chunk, part, names in zip(chunks, labels, ids, strict=True) if faults else ():
            for row, label in enumerate(part):
                if label in faults:
                    chunk.blame(row, f"record {shown(names[row])} {faults[label]}")
        self.reading["classes"] = sorted(set(spelled.values()) - set(faults) - {""})
        _warn_of_lookalikes(self.reading["classes"])
        return labels

    def _written(
        self, chunks: list[Chunk], columns: list[str | None], ids: list[list[str]]
    ) -> list[list[str]]:
        options = self.options
        if self.by_id is not None:
            self.reading["label_rule"] = "a file of ids and labels"
            return [[self.by_id.get(category(name), "") for name in part] for part in ids]
        if options.label_from or chunks[0].format == "documents":
            return self._from_paths(chunks, options.label_from or "directory")
        headed = [
            c for c, name in zip(chunks, columns, strict=True) if not name and "header" in c.fields
        ]
        found = self._from_headers(headed, len(headed) == len(chunks)) if headed else []
        if options.label_regex and not headed:
            raise DataError("has no FASTA headers for --label-regex", chunks[0].source)
        if not headed and not any(columns) and self.remembered.get("label_from"):
            return self._from_paths(chunks, self.remembered["label_from"])
        rest, written = iter(found), []
        for chunk, name in zip(chunks, columns, strict=True):
            if name:
                rule = f"the column {name!r}" if chunk.is_table else "the start or end of each line"
                self.reading.setdefault("label_rule", rule)
                written.append(chunk.strings(name))
            elif "header" in chunk.fields:
                written.append(list(islice(rest, len(chunk))))
            elif self.required:
                raise _unlabelled(chunk)
            else:
                written.append([""] * len(chunk))
        return written

    def _from_paths(self, chunks: list[Chunk], part: str) -> list[list[str]]:
        self.reading |= {"label_rule": f"the {part}", "label_from": part}
        labels = []
        for chunk in chunks:
            path = os.path.abspath(chunk.source)
            if chunk.source == "stdin" or re.match(r"/dev/(fd/|stdin)|/proc/", path):
                if not self.required:
                    return [[""] * len(chunk) for chunk in chunks]
                raise DataError(f"is a pipe, so it has no {part} to give a label", chunk.source)
            if chunk.format == "documents":
                name = os.path.basename(path)
            else:
                folder = os.path.basename(os.path.dirname(path))
                name = folder if part == "directory" else split_name(path)[0]
            labels.append([self._class_of_file(printable(name))] * len(chunk))
        return labels

    def _class_of_file(self, name: str) -> str:
        """`pos_test.fa` holds the class that a model learned from `pos_train.fa`."""
        known = self.remembered.get("classes", ())
        alike = [each for each in known if _without_split(each) == _without_split(name)]
        return alike[0] if len(alike) == 1 else name

    def _from_headers(self, chunks: list[Chunk], alone: bool) -> list[str]:
        files = [
            [header for chunk in file for header in chunk.strings("header")]
            for _, file in groupby(chunks, lambda chunk: chunk.source)
        ]
        headers, source = list(chain.from_iterable(files)), chunks[0].source
        if self.options.label_regex:
            return self._by_pattern(headers, self.options.label_regex)
        if stated := header_labels.stated_labels(headers):
            self.reading["label_rule"] = "label= in the header"
            return stated
        if "label_regex" in self.remembered:
            return self._by_pattern(headers, self.remembered["label_regex"])
        if labels := self._by_rule(headers, self.header_rule, trusted=False):
            return labels
        by_file = alone and len(files) > 1
        if alone and self.remembered.get("label_from"):
            labels = list(
                chain.from_iterable(self._from_paths(chunks, self.remembered["label_from"]))
            )
            if by_file or category(labels[0]) in self.spellings:
                return labels
            self.reading = {}
        rule = header_labels.guess_rule(files, source, self.required)
        if labels := self._by_rule(headers, rule, trusted=True):
            warn(
                f"took the labels from {self.reading['label_rule']}: "
                f"{listing(sorted(set(labels) - {''}), 4)}; write label=X in headers to be sure"
            )
            return labels
        if by_file:
            return list(chain.from_iterable(self._from_paths(chunks, "filename")))
        if self.required:
            raise header_labels.no_labels(headers, source)
        return [""] * len(headers)

    def _by_pattern(self, headers: list[str], pattern: str) -> list[str]:
        self.reading |= {"label_rule": f"the pattern {pattern!r}", "label_regex": pattern}
        return first_groups(pattern, headers)

    def _by_rule(self, headers: list[str], key: str | None, trusted: bool) -> list[str] | None:
        """The rule's labels, if it is trusted or gives any class that is known already."""
        rule = header_labels.RULES.get(key or "")
        labels = list(map(rule.label, headers)) if rule else []
        if not rule or not (trusted or self.spellings.keys() & map(category, set(labels))):
            return None
        self.header_rule = key
        self.reading |= {"label_rule": rule.description, "header_rule": key}
        return labels

    def _spell(self, counts: Counter[str]) -> dict[str, str]:
        """Maps each label to the model's spelling of its class, or else to the commonest."""
        spelled = {}
        for label in sorted(counts, key=lambda label: (-counts[label], label)):
            key = category(label)
            spelled[label] = (
                "" if key in NO_LABEL else self.spellings.setdefault(key, label.strip())
            )
        return spelled

    def _faults(self, labels: set[str]) -> dict[str, str]:
        """What is wrong with each label that cannot be used."""
        faults = {}
        if "" in labels and self.required:
            origin = self.options.labels_file or self.reading["label_rule"]
            faults[""] = f"has no label (labels come from {origin})"
        for label in labels:
            parts = [part.strip(" '\"[]{}") for part in re.split(r"[\n,;|]", label)]
            if len(parts) > 1 and (
                "\n" in label or all(category(p) in self.spellings for p in parts)
            ):
                faults[label] = f"has several labels ({listing(parts)}), and must have one"
        return faults


def first_groups(pattern: str, texts: list[str]) -> list[str]:
    """The pattern's first group (or whole match) in each text; empty where it is not found."""
    compiled = re.compile(pattern)
    group = min(compiled.groups, 1)
    return [(found and found[group]) or "" for found in map(compiled.search, texts)]


def _without_split(name: str) -> list[str]:
    return [word for word in re.split("[-_. ]", name) if not SPLIT_NAMES.fullmatch(word.lower())]


def _unlabelled(chunk: Chunk) -> DataError:
    if chunk.is_table:
        return DataError(
            f"has no column named label, class or target; choose among "
            f"{listing(chunk.fields)} with --label-column",
            chunk.source,
        )
    return DataError(
        "reads as plain lines without labels; write label<TAB>text, give one file for each "
        "class with --label-from filename, or name the --format",
        chunk.source,
    )


def _warn_of_lookalikes(classes: list[str]) -> None:
    if alike := lookalikes(classes):
        warn(f"these labels differ only in case or spacing, and stay apart: {alike}")
    if gaps := sorted(LIKE_NO_LABEL.intersection(classes)):
        warn(f"the label {listing(gaps)} counts as a class; if it means none, remove its records")


def _read_labels_file(path: str, charset: str | None) -> dict[str, str]:
    labels: dict[str, str] = {}
    options = ReadOptions(format="tsv", no_header=True, charset=charset)
    for chunk in read_chunks([path], Request(options)):
        if chunk.faults:
            raise chunk.error(min(chunk.faults))
        columns = [chunk.strings(name) for name in chunk.fields]
        if len(columns) == 1:
            columns = list(
                map(
                    list, zip(*([*cell.split(None, 1), ""][:2] for cell in columns[0]), strict=True)
                )
            )
        if len(chunk) and len(columns) != 2:
            raise DataError("--labels needs two columns, id and label", chunk.source)
        if len(chunk) and not labels and columns[0][0].strip().lower() in LABEL_NAMES:
            columns.reverse()
        for row, (name, label) in enumerate(zip(*columns, strict=True)):
            known = labels.setdefault(category(name.strip().removeprefix(">")), label)
            if category(known) != category(label):
                chunk.blame(row, f"id {shown(name)} is labelled both {known!r} and {label!r}")
                raise chunk.error(row)
    return labels
