"""Which photographs show one person, from the faces' names."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

from eigenloom.errors import InvalidInputError

RULES = ("folder", "prefix", "file")

_FIELD = re.compile(r"[^._\s-]+")
_PERSON_ID = re.compile(
    r"(?:(?P<plain>subject|subj|sub|person|participant|identity|actor|id)|[sp])[._\s-]?(?P<number>\d+)",
    re.IGNORECASE,
)
_COUNTED_IN_FOLDER = re.compile(
    r"([^/]+)/(?:\1[._\s-][^/]*|(?:img|image|dsc|photo)?[._\s-]?\d+)$", re.IGNORECASE
)
_FEWEST_PERSONS = 3


def loose(text: str) -> tuple[str, ...]:
    """Return the words and numbers of a name, without case, punctuation or leading zeros."""
    parts = re.findall(r"\d+|[^\d\s/\\._,()-]+", unicodedata.normalize("NFKC", text).casefold())
    return tuple(part.lstrip("0") or "0" for part in parts)


def person_number(person: str) -> str | None:
    """Return the 7 of `s7` or `subject07`."""
    found = _PERSON_ID.fullmatch(person)
    return found["number"] if found else None


def spelled_alike(texts: Sequence[str], keys: Sequence[object]) -> list[str]:
    """Give texts with the same key their commonest spelling."""
    spellings: dict[object, Counter[str]] = defaultdict(Counter)
    for (key, text), count in Counter(zip(keys, texts, strict=True)).items():
        spellings[key][text] = count
    usual = {
        key: max(sorted(seen, reverse=True), key=seen.__getitem__)
        for key, seen in spellings.items()
    }
    return [usual[key] for key in keys]


def prefixes(names: Sequence[str]) -> list[str]:
    """Return each file's name up to its first `.`, `_`, `-` or space.

    Leading fields that every name shares, as in `CFD-012-happy`, do not end the prefix.
    """
    files = [name.rpartition("/")[2] for name in names]
    fields = [list(_FIELD.finditer(file)) for file in files]
    depth = 0
    while all(len(each) > depth + 1 for each in fields) and _all_alike(fields, depth):
        depth += 1
    return [
        file[: each[depth].end()] if each else file
        for file, each in zip(files, fields, strict=True)
    ]


def persons_by(rule: str, names: Sequence[str]) -> tuple[str, ...]:
    """Return whom each face shows, by one of `RULES`."""
    if rule == "file":
        return tuple(names)
    if rule == "prefix":
        found = prefixes(names)
        return tuple(spelled_alike(found, [loose(prefix) for prefix in found]))
    folders = tuple(name.rpartition("/")[0] for name in names)
    if not all(folders):
        raise InvalidInputError(
            f"--person folder needs every photograph in a sub-folder, and "
            f"{names[folders.index('')]} is not. Move it, or use --person prefix or file."
        )
    return folders


def infer_rule(names: Sequence[str]) -> str | None:
    """Return the rule that the names plainly follow, or None where they leave any doubt."""
    fitting = [
        rule
        for rule, fits in (("folder", _folders_are_persons), ("prefix", _prefixes_are_persons))
        if names and fits(names)
    ]
    groupings = {_grouping(persons_by(rule, names)) for rule in fitting}
    return fitting[0] if len(groupings) == 1 else None


def describe_persons(persons: Sequence[str]) -> str:
    """Say how the faces are grouped, as in `40 persons with 10 faces each: s1, s2, s3, ...`."""
    counts = Counter(persons)
    fewest, most = min(counts.values()), max(counts.values())
    each = f"{fewest} to {most} faces" if fewest < most else f"{most} face{'s' * (most > 1)}"
    shown = ", ".join([*list(counts)[:4], *["..."] * (len(counts) > 4)])
    return f"{len(counts)} person{'s' * (len(counts) > 1)} with {each} each ({shown})"


def _all_alike(fields: list[list[re.Match[str]]], depth: int) -> bool:
    """Say whether a field is one word in all the names. A shared number may be one person's."""
    words = {each[depth][0].casefold() for each in fields}
    return len(words) == 1 and words.pop().isalpha()


def _grouping(persons: Sequence[str]) -> tuple[int, ...]:
    first: dict[str, int] = {}
    return tuple(first.setdefault(person, index) for index, person in enumerate(persons))


def _folders_are_persons(names: Sequence[str]) -> bool:
    """Only names such as `subject7` say so: `male`, `2019` and `25` could be anything."""
    folders = {name.rpartition("/")[0] for name in names}
    ids = [_PERSON_ID.fullmatch(folder.rpartition("/")[2]) for folder in folders]
    if not all(ids) or len({loose(found[0]) for found in ids if found}) < len(folders):
        return False
    if all(found and found["plain"] for found in ids):
        return len(folders) > 1
    # `s1` may be a session, but sessions are few and large, and their files are named for persons.
    numbered = all(_COUNTED_IN_FOLDER.search(name) for name in names)
    return numbered and len(folders) >= _FEWEST_PERSONS and len(names) <= 4 * len(folders) ** 2


def _prefixes_are_persons(names: Sequence[str]) -> bool:
    files = [name.rpartition("/")[2] for name in names]
    # `male/001_a` and `female/001_a` are two persons; `day1/001_a` and `day2/001_a` are one.
    if len(set(map(loose, files))) < len(files):
        return False
    found = prefixes(names)
    persons = set(map(loose, found))
    ids = [_PERSON_ID.fullmatch(prefix) for prefix in found]
    if all(each and each["plain"] for each in ids):
        return len(persons) > 1
    is_code = all(ids) or all(re.fullmatch(r"(?!19\d\d|20\d\d)\d{1,4}", each) for each in found)
    rests = [file[len(prefix) + 1 :] for file, prefix in zip(files, found, strict=True)]
    if not is_code or not all(rests) or any(map(person_number, rests)):
        return False
    # A number is a person where many numbers each have the same few kinds of photograph. One
    # word after them all, as in `0001_aligned`, says nothing: the number may count photographs.
    kinds = Counter(map(loose, rests))
    shared = all(2 * count > len(persons) for count in kinds.values())
    coded = len(kinds) > 1 or rests[0].isdigit()
    return shared and coded and len(persons) >= max(_FEWEST_PERSONS, 2 * len(kinds))
