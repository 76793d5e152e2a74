part: playbook
