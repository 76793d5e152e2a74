"""The `jsonfile` fact cache, which churten and ansible-core share."""

import pytest
from harness import LOCALHOST

WRITE = "- set_fact: {cacheable: true, kept: {port: 80, release: '1.10', day: 2031-04-09, spare: null}}"
READ = """
    - assert:
        that:
          - kept.port == 80 and kept.release == '1.10' and kept.spare is none
          - kept.day.year == 2031
"""
CACHE = {"ANSIBLE_CACHE_PLUGIN": "jsonfile", "ANSIBLE_CACHE_PLUGIN_CONNECTION": "cache"}


@pytest.mark.parametrize(("writer", "reader"), [("churten", "oracle"), ("oracle", "churten")])
def test_facts_keep_their_types_between_engines(writer, reader, request):
    request.getfixturevalue(writer).tasks(WRITE, LOCALHOST, env=CACHE).expect(0)
    request.getfixturevalue(reader).tasks(READ, LOCALHOST, env=CACHE).expect(0)


def test_a_damaged_file_is_named_and_removed(churten):
    damaged = churten.write("cache/s1_localhost", "{")
    churten.tasks(READ, LOCALHOST, env=CACHE).expect(1, "s1_localhost was corrupt")
    assert not damaged.exists()


def test_the_cache_is_up_to_date_whenever_a_task_can_look(engine):
    tasks = """
        - set_fact: {cacheable: true, first: 1}
        - set_fact: {cacheable: true, second: 2}
        - set_fact: {seen: "{{ 'second' in lookup('file', 'cache/s1_localhost') }}"}
        - set_fact: {cacheable: true, third: 3}
        - command: grep third cache/s1_localhost
        - assert: {that: seen}
        - set_fact: {cacheable: true, fourth: 4}
    """
    engine.tasks(tasks, LOCALHOST, env=CACHE).expect(0)
    assert "fourth" in (engine.directory / "cache/s1_localhost").read_text()
