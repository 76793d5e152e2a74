from jinja2 import pass_context


@pass_context
def scaled_by(context, value, name):
    return value * len(context[name])


class FilterModule:
    def filters(self):
        return {
            "same": lambda value: value,
            "count_to": lambda end: (number for number in range(end)),
            "upper": lambda _: "shadowed",
            "scaled_by": scaled_by,
        }
