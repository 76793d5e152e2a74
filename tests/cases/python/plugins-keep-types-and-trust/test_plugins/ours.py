class TestModule:
    def tests(self):
        return {"square": lambda number: int(number**0.5) ** 2 == number}
