from ansible.module_utils.basic import AnsibleModule

module = AnsibleModule(argument_spec={"_raw_params": {}, "chdir": {}})
module.exit_json(line=module.params["_raw_params"], directory=module.params["chdir"])
