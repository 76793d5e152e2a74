reset: echo less install | dpkg --set-selections
states: {installed: "", held: echo less hold | dpkg --set-selections}
watch: dpkg --get-selections less
bases: [[name, selection]]
values: {name: [less, less, less, missing]}
