from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

module = AnsibleModule({"path": {"type": "path"}}, add_file_common_args=True)
Path(module.params["path"]).touch()
module.exit_json()
