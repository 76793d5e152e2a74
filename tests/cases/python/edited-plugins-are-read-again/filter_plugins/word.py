class FilterModule:
    def filters(self):
        return {"word": lambda _: "old"}
