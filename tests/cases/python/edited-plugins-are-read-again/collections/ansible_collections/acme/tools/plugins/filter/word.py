from ..module_utils import words


class FilterModule:
    def filters(self):
        return {"word": lambda _: words.WORD}
