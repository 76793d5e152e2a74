CALLS = []


class FilterModule:
    def filters(self):
        return {"counted": lambda item: CALLS.append(item) or len(CALLS)}
