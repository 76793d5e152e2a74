RETURN = """
digest:
  type: str
"""
from ansible.module_utils.basic import AnsibleModule


def main():
    m = AnsibleModule(argument_spec={"text": {"type": "str"}})
    result = {"changed": False}
    result["digest"] = "a"
    m.exit_json(**result)
