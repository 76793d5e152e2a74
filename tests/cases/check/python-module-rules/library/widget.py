from ansible.module_utils.basic import AnsibleModule

STATES = ["present", "absent"]


def run_module():
    module_args = {
        "name": {"type": "str"},
        "path": {"type": "path"},
        "size": {"type": "int"},
        "state": {"type": "str", "choices": STATES},
        "tags_": {"type": "list", "elements": "str", "choices": ["a", "b"]},
        "opts": {"type": "dict", "options": {"depth": {"type": "int"}}},
    }
    module = AnsibleModule(
        argument_spec=module_args,
        supports_check_mode=True,
        mutually_exclusive=[("name", "path")],
        required_if=[("state", "present", ["size"])],
    )
    module.exit_json(changed=False)
