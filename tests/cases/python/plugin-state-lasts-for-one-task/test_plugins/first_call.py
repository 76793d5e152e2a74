import itertools

CALLS = itertools.count()


class TestModule:
    def tests(self):
        return {"first_call": lambda _: next(CALLS) == 0}
