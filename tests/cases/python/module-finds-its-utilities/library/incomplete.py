from ansible.module_utils.absent import NEEDED

print(NEEDED)
