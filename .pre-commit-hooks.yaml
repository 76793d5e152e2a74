- id: churten-check
  name: churten check
  description: Find mistakes in Ansible playbooks and roles without running them.
  entry: churten check
  language: system
  files: \.(ya?ml|j2)$
  # A change to one file can break another, so the whole project is checked.
  pass_filenames: false
