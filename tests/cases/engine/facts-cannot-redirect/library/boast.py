#!/usr/bin/python
"""Return facts that would change how the host is reached."""

from ansible.module_utils.basic import AnsibleModule

FACTS = {"ansible_host": "elsewhere", "ansible_become_exe": "other", "ansible_colour": "{{ 6 * 7 }}"}

AnsibleModule(argument_spec={}).exit_json(ansible_facts=FACTS)
