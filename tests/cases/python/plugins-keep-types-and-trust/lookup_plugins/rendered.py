from ansible.plugins.lookup import LookupBase


class LookupModule(LookupBase):
    def run(self, terms, variables=None, **overrides):
        templar = self._templar.copy_with_new_env(available_variables=variables | overrides)
        return [templar.template(variables[name]) for name in terms]
