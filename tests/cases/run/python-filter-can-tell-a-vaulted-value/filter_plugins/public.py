from ansible.parsing.vault import VaultHelper


def public(settings):
    return {
        key: "hidden" if VaultHelper.get_ciphertext(value, with_tags=False) else value
        for key, value in settings.items()
    }


class FilterModule:
    def filters(self):
        return {"public": public}
