"""Small seeded inputs with a signal that any working model finds."""

import random
from pathlib import Path

TOPICS = {
    "billing": "invoice refund charge payment card receipt",
    "login": "password account locked reset token username",
    "shipping": "parcel courier delivery tracking address late",
}
FILLER = "please help with my the today again thanks hello it is not"


def write(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def sequences(count, seed=0, length=40):
    """(id, label, bases): `pos` is rich in G and C."""
    chance = random.Random(seed)
    for number in range(count):
        label, letters = ("pos", "AACCCGGGTT") if number % 2 else ("neg", "AAACCGGTTT")
        yield f"s{number}", label, "".join(chance.choices(letters, k=length))


def fasta(count, seed=0, length=40):
    return "".join(f">{i} label={c}\n{bases}\n" for i, c, bases in sequences(count, seed, length))


def tickets(count, seed=0):
    """A TSV of three classes, in which one word in six comes from the wrong topic."""
    chance, lines = random.Random(seed), ["id\tlabel\ttext"]
    for number in range(count):
        label = list(TOPICS)[number % 3]
        topics = [label if chance.random() < 0.75 else chance.choice(list(TOPICS)) for _ in "abc"]
        words = [chance.choice(TOPICS[topic].split()) for topic in topics]
        lines.append(f"t{number}\t{label}\t{' '.join(words + chance.sample(FILLER.split(), 4))}")
    return "\n".join(lines) + "\n"


def table(count, seed=0):
    chance, lines = random.Random(seed), ["id,size,weight,colour,label"]
    for number in range(count):
        yes = number % 2
        colour = chance.choice(["red", "green", "blue" if yes else "NA"])
        size, weight = chance.gauss(2 * yes, 1), chance.gauss(50 + 5 * yes, 10)
        lines.append(f"r{number},{size:.3f},{weight:.1f},{colour},{'yes' if yes else 'no'}")
    return "\n".join(lines) + "\n"
