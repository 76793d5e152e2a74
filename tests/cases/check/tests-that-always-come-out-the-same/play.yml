- hosts: all
  tasks:
    - stat: {path: /etc/app.conf}
      register: config
    - ping:
      when: config.stat.exists is defined  # mistake
    - ping:
      when: config.stat.mode == '644'  # mistake
    - ping:
      when: ansible_domain | default('') is defined  # mistake
    - ping:
      when: ansible_mounts | length >= 0  # mistake
    - ping:
      when: ansible_hostname | regex_search('db') is undefined  # mistake
    - ping:
      when: ansible_hostname | regex_search('db') != ''  # mistake
    - ping:
      when: ansible_hostname | regex_search('db') | length > 0  # mistake
    - ping:
      when: "'Ubuntu' in ansible_distribution | lower"  # mistake
    - ping:
      when: lookup('env', 'CI') == true  # mistake
