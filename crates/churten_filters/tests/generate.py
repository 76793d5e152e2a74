"""Prints seeded calls of the filters and tests in `cases`, with inputs of every type, to be recorded and compared.

mkdir DIRECTORY; cp cases/variables.yml DIRECTORY; generate.py SEED COUNT > DIRECTORY/generated.txt; record.py DIRECTORY
FILTER_CASES=DIRECTORY cargo test -p churten_filters results_are_ansibles
"""

import random
import re
import sys
from pathlib import Path

CALL = re.compile(r"(?:\| |is )\w+(?:\((?:[^()']|'[^']*')*\))?")
# Chance, the clock and the order of a set of strings differ from run to run, and some hashes are slow by design.
UNSTEADY = re.compile(r"random|shuffle|strftime|vault|password|secret|union|intersect|difference|sameas|is not")
INPUTS = """
none; true; false; 0; 1; -7; 1024; huge; 0.5; -2.5; 1e20; 3.0; ''; ' '; '0'; '12'; '-1.5'; '1e2'; 'yes'; 'a b'; 'A,b';
'a/b.c'; '%s'; '1.2.3'; '[1]'; 'a: 1'; '<a>'; 'http://h/p?q'; word; lines; prose; []; [0]; [2, 1, 2]; ['b', 'A', 'a'];
[1, 'a']; [none]; [1.5, 2]; [[1, 2], [3, 4]]; [{'a': 1}, {'a': 0}]; users; {}; {'a': 1}; {'b': [1], 'a': {'c': none}};
settings; lazy; holed; holed_map; (1, 2); range(3); day; moment; missing
"""


def main() -> None:
    lines = [line for path in sorted(Path(__file__).with_name("cases").glob("*.txt")) for line in path.open()]
    found = {call for line in lines if line[0] != "#" for call in CALL.findall(re.split(" =[=/]", line)[0])}
    calls = sorted(call for call in found if not UNSTEADY.search(call))
    inputs = [text.strip() for text in INPUTS.split(";")]
    generator = random.Random(sys.argv[1])
    for _ in range(int(sys.argv[2])):
        print(f"({generator.choice(inputs)}) {generator.choice(calls)}")


main()
