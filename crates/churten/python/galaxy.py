"""ansible-galaxy, refusing an entry of a collection's archive that links would carry out of its directory."""

import os
from collections.abc import Callable
from typing import Any

from ansible.cli import galaxy
from ansible.errors import AnsibleError
from ansible.galaxy import collection


def guarded(extract: Callable[..., Any]) -> Callable[..., Any]:
    def extract_inside(tar: Any, name: str, directory: bytes, *rest: Any, **options: Any) -> Any:
        root, path = os.path.realpath(directory), os.path.join(directory, os.fsencode(name))
        # ansible-core folds `..` before it writes a file, but not before it makes a directory or a link.
        for reading in (path, os.path.abspath(path)):
            if os.path.commonpath([root, os.path.realpath(reading)]) != root:
                raise AnsibleError(f"the archive's entry {name!r} leads outside the collection")
        return extract(tar, name, directory, *rest, **options)

    return extract_inside


collection._extract_tar_file = guarded(collection._extract_tar_file)
collection._extract_tar_dir = guarded(collection._extract_tar_dir)
galaxy.main()
