"""Record Python's answers for the tests: python3 record.py > answers.jsonl"""

import datetime
import fnmatch
import json
import os.path
import random
import re
import shlex
import warnings
from collections.abc import Callable, Iterator
from typing import Any


def spans(pattern: str, text: str) -> dict[str, Any]:
    regex = re.compile(pattern)
    start, whole = regex.match(text), regex.fullmatch(text)
    return {
        "sub": regex.sub(r"<\g<0>>", text),
        "split": regex.split(text),
        "match": start and start[0],
        "fullmatch": bool(whole),
    }


def draws(seed: str) -> list[Any]:
    source = random.Random(seed)
    items = list(range(6))
    source.shuffle(items)
    return [items, source.randrange(60), source.randrange(2**40), random.Random(len(seed)).randrange(1000)]


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "re": spans,
    "sub": re.sub,
    "escape": re.escape,
    "split": shlex.split,
    "split_with_comments": lambda text: shlex.split(text, comments=True),
    "quote": shlex.quote,
    "fnmatch": fnmatch.fnmatchcase,
    "path": lambda path: [os.path.normpath(path), *os.path.split(path), *os.path.splitext(path)],
    "relpath": lambda path, start: os.path.relpath(f"/{path}", f"/{start}"),
    "expand": lambda text: os.path.expanduser(os.path.expandvars(text)),
    "splitlines": lambda text: [text.splitlines(), text.splitlines(True)],
    "strftime": datetime.datetime(2024, 2, 9, 15, 4, 5, 678, datetime.UTC).strftime,
    "random": draws,
    "codec": lambda name, text: list(text.encode(name)),
}

CODED = {
    "shift_jis": "C:\\~表〜−£ｱ",
    "cp1251": "Ђя№",
    "koi8_r": "яЁ",
    "latin5": "\x80ğİ",
    "iso8859_2": "łő",
    "mac_roman": "é€",
    "cp437": "é░",
    "cp949": "한갂",
}

PATTERNS = r"""
a$ ^$ $ \Z (?m)^ (?m)\s*$ x* a|  |a (a)|(b) \bb \w+ (?a)\w+ \W \s+ [\s\S] [^\W\d] [[] []a] [^]a] [a-] [a&&b] [[:alpha:]]
\<a\> a{,2} a{2 a{} {a (?i)A (?i:A)b (?s).+ .*? a++ (?>a+)b (?P<x>a)(?P=x) (a)\1 (a)?(?(1)b|1) (?<=a)b (?!a). \x61\142
(?#c)a (?:^)?a (?=a)*. (?a)\b \d+ a** *a ( a) [a [b-a] \q \2 a(?i) (?P<1>a) (?<x>a) a{2,1} \
""".split()  # noqa: SIM905
TEXTS = ["aab\n", "a\n\nb a\n", "é1 [A]<a>{a\x1c٣"]
REPLACEMENTS = [r"\1\2", r"\g<x>\g<1>0", r"\n\\\.\0\101", "$1&", r"\3", r"\d", r"\g<y>", "\\", r"\g1"]


def cases() -> Iterator[tuple[str, ...]]:
    source = random.Random(1)

    def mixed(*pieces: str) -> str:
        return "".join(source.choices(pieces, k=source.randrange(7)))

    yield from (("re", pattern, text) for pattern in [*PATTERNS, "(?x) a + # c\n [ ]?"] for text in TEXTS)
    yield from (("sub", "(?P<x>a)(c)?", replacement, "bab") for replacement in REPLACEMENTS)
    yield from (("strftime", text) for text in ["%c|%x|%X", "%F %T.%f%z %:z %Z", "%-d %e %j %U %a %b %p", "%%f %q %"])
    yield from (("random", seed) for seed in ["", "web1.example.com", "é" * 1500])
    yield from (("codec", name, "a€é") for name in ["UTF8", "utf-16", "utf_16_be", "utf-32-le", "cp1252", "latin9"])
    yield from (("codec", name, text) for name, text in CODED.items())
    yield from (("re", pattern, text) for pattern in [r"\b", r"\w\B"] for text in ["e\u0301a b", "m² हिन्दी"])
    yield from (("re", pattern, "aab ab") for pattern in ["(a*)+", "(a|)*b", r"(?:(\w*) ?)*", "(a?){2,}", "(|a)+b"])
    for _ in range(25):
        line = mixed("a", "b", " ", "''", "'a #'", '"', '"\\a\\""', "\\", "#", "\n")
        yield from ((name, line) for name in ["split", "split_with_comments", "quote", "escape"])
        yield "fnmatch", mixed("a", "b", "]"), mixed("*", "*", "?", "a", "[a-b]", "[!a]", "[]]")
        yield "path", mixed("/", "/", "..", ".", "a", "b.c")
        yield "relpath", mixed("a/", "b/", "../"), mixed("a/", "b/", "./")
        yield "expand", mixed("~/", "$HOME", "${HOME}", "$", "${x}", "{", "/")
        yield "splitlines", mixed("a", "\n", "\r", "\x0c", "\u2028")


def main() -> None:
    warnings.simplefilter("ignore")
    os.environ["HOME"] = "/home/me"
    for name, *arguments in cases():
        try:
            answer = FUNCTIONS[name](*arguments)
        except (re.error, ValueError, IndexError) as error:
            answer = {"error": str(error)}
        print(json.dumps([name, arguments, answer]))


if __name__ == "__main__":
    main()
