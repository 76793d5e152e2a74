over_parent: child
over_child: child
