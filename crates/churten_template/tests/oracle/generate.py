"""Random templates over the mixed types of variables.yml. Most operands suit their operator; some do not."""

import random
import re

ATOMS = {
    "int": "0 1 2 3 10 255 zero seven minus lazy true false",
    "big": "huge 9223372036854775807 9007199254740993 (-9223372036854775808)",
    "float": "0.0 1.0 2.5 0.1 1e16 1.5e-7 123456.789 half real (-0.0)",
    "str": "'' 'a' 'b' 'Ab' ',' 'l' '10' '-5' 'ß' '1.5' 'a,b,,c' 'aB_c9' empty word digits phrase unsafe",
    "list": "[] [1] numbers words mixed none_at_all lazy_list alias table.b holey",
    "tuple": "() (1,) (1,2) ('a','b') pair",
    "dict": "{} {'a':1} table lazy_table sparse",
    "date": "day moment earlier zoned",
    "delta": "(moment-earlier) (earlier-moment) (day-day)",
    "other": "none nothing flag missing dangling broken omit range(3) range(9,0,-2)",
}

# Each word in capitals is replaced by an expression of that kind.
FORMS = {
    "int": """INT + INT; INT - BIG; BIG * NUMBER; NUMBER // NUMBER; NUMBER % NUMBER; INT ** SMALL; -NUMBER; +INT;
        STR.find(STR); STR.rfind(STR, SMALL); STR.index(STR); STR.count(STR); STR.count(STR, SMALL, SMALL);
        LIST.index(ANY); TUPLE.count(ANY); ANY | length; BIG.bit_length(); INT.__and__(BIG); BIG.__rshift__(SMALL);
        DELTA.days; DELTA.seconds; DATE.year; DATE.weekday(); DATE.toordinal(); DELTA // DELTA""",
    "float": """NUMBER / NUMBER; FLOAT + NUMBER; FLOAT * NUMBER; FLOAT - NUMBER; FLOAT ** SMALL; FLOAT % NUMBER;
        FLOAT // NUMBER; DELTA.total_seconds(); DELTA / DELTA""",
    "bool": """ANY == ANY; ANY != ANY; ANY < ANY; NUMBER <= NUMBER; NUMBER == NUMBER; STR > STR; LIST < LIST;
        TUPLE >= TUPLE; DATE < DATE; DICT == DICT; INT < INT < INT; ANY in ANY; ANY in LIST; STR not in STR;
        ANY in DICT; not ANY; ANY is defined; STR.startswith(STR); STR.endswith(TUPLE); STR.startswith(STR, SMALL);
        STR.isdigit(); STR.isalpha(); STR.isalnum(); STR.islower(); STR.isupper(); STR.istitle(); STR.isspace();
        STR.isidentifier(); FLOAT.is_integer()""",
    "str": """STR + STR; ANY ~ ANY; STR * SMALL; STR[SMALL]; STR[SMALL:SMALL]; STR[::SMALL]; PERCENT % ANY;
        PERCENT % NUMBER; BRACES.format(ANY); BRACES.format(NUMBER); '%s-%r' % (ANY, ANY); STR.upper(); STR.lower();
        STR.title(); STR.capitalize(); STR.swapcase(); STR.casefold(); STR.strip(); STR.lstrip(STR); STR.rstrip(STR);
        STR.replace(STR, STR); STR.replace(STR, STR, SMALL); STR.join(LIST); STR.join(STR); STR.center(SMALL * 3, STR);
        STR.center(SMALL + 5); STR.ljust(SMALL); STR.rjust(SMALL, '*'); STR.zfill(SMALL); STR.expandtabs(SMALL);
        STR.removeprefix(STR); STR.removesuffix(STR); ANY | type_debug; ANY | string; DATE.isoformat(); DELTA ~ '';
        DATE.strftime('%d %b %y, %H:%M %j %z'); [STR.encode()] ~ ''""",
    "list": """[ANY, ANY]; LIST + LIST; LIST * SMALL; LIST[SMALL:]; LIST[SMALL:SMALL:SMALL]; STR.split(); STR.split(STR);
        STR.split(none, SMALL); STR.rsplit(STR, SMALL); STR.rsplit(none, SMALL); STR.splitlines(BOOL); DICT.keys();
        DICT.values(); DICT.items(); ANY | list; range(SMALL, SMALL, SMALL) | list""",
    "tuple": "(ANY, ANY); TUPLE + TUPLE; TUPLE * SMALL; TUPLE[SMALL:]; STR.partition(STR); STR.rpartition(STR)",
    "dict": "{STR: ANY}; {INT: ANY, FLOAT: ANY}; dict(a=ANY); dict(DICT, b=ANY); DICT.copy()",
    "date": "DATE + DELTA; DATE - DELTA",
    "delta": "DATE - DATE; DELTA + DELTA; DELTA * NUMBER; DELTA / NUMBER; DELTA // INT; -DELTA",
    "other": """ANY + ANY; ANY - ANY; ANY * SMALL; ANY / ANY; ANY and ANY; ANY or ANY; ANY if ANY else ANY; ANY[ANY];
        LIST[SMALL]; DICT[STR]; DICT.a; ANY.b; DICT.get(ANY); DICT.get(STR, ANY); ANY | default(ANY);
        ANY | default(ANY, true); INT + INT * INT - INT // 2 ~ STR""",
}

TEMPLATES = """{{ ANY }}; {{ ANY }}; {{ ANY }}; {{ ANY }}; {{ ANY }}; {{ STR }}; {{ BOOL }}; <{{ ANY }}>; {{ ANY }}{{ ANY }};
    {% if ANY %}{{ ANY }}{% else %}no{% endif %}; {% for x in ANY %}{{ x }}{{ loop.revindex }}{% endfor %};
    {% set x = LIST %}{{ [x.pop(SMALL), x.insert(SMALL, ANY), x.extend(ANY), x] }};
    {% set x = LIST %}{{ [x.sort(reverse=BOOL), x.append(ANY), x.reverse(), x] }};
    {% set x = DICT %}{{ [x.pop(STR, ANY), x.setdefault(STR, ANY), x.update(DICT), x] }}"""


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)

    def template(self) -> str:
        return self.fill(self.one_of(TEMPLATES), self.random.randint(1, 3))

    def one_of(self, forms: str) -> str:
        return self.random.choice(forms.split(";")).strip()

    def fill(self, form: str, depth: int) -> str:
        return re.sub(r"\b[A-Z]{3,}\b", lambda word: self.expression(word[0].lower(), depth), form)

    def expression(self, kind: str, depth: int) -> str:
        pick = self.random.choice
        if kind == "small":
            return pick(["0", "1", "2", "3", "5", "(-1)", "(-2)", "(-7)"])
        if kind == "percent":
            flags, width, precision = pick(["", "", *"-+ #0", "+0"]), pick(["", "8"]), pick(["", "", ".0", ".3"])
            return f"'%{flags}{width}{precision}{pick('sssrdddxXoeEfffgG')}'"
        if kind == "braces":
            parts = [["<", "*^", "0=", ">"], "+ ", "#", "0", ["9", "12"], ",_", [".0", ".2"], "sdxbeffg%"]
            return "'{:" + "".join(pick(part) for part in parts if self.random.random() < 0.3) + "}'"
        if kind == "any" or self.random.random() < 0.03:
            kind = pick(list(FORMS))
        elif kind == "number":
            kind = pick(["int", "int", "float", "float", "big"])
        if kind in FORMS and depth > 0 and self.random.random() < 0.85:
            return f"({self.fill(self.one_of(FORMS[kind]), depth - self.random.randint(1, 2))})"
        return pick(ATOMS.get(kind, "true false").split())
