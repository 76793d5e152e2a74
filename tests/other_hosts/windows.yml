- import_playbook: powershell.yml

- hosts: all
  gather_facts: false
  tasks:
    - ansible.windows.win_ping: {data: hello}
      register: pinged
    - raw: Write-Output (6 * 7)
      register: product
    - command: uname
      delegate_to: localhost
      register: system
    - assert:
        that:
          - pinged.ping == 'hello'
          - product.stdout_lines == ['42']
          - system.stdout == 'Linux'
