- hosts: all
  tasks:
    - stat: {path: /etc/app.conf}
      register: config
    - ping:
      when: [config.stat.exists is defined, config.stat.exists]
    - ping:
      when: config.stat.mode == '0644'
    - ping:
      when: ansible_domain | default('') != ''
    - ping:
      when: ansible_mounts | length > 0
    - ping:
      when: ansible_hostname | regex_search('db') is none
    - ping:
      when: ansible_hostname | regex_search('db') == 'db'
    - ping:
      when: ansible_hostname | regex_findall('db') | length > 0
    - ping:
      when: "'ubuntu' in ansible_distribution | lower"
    - ping:
      when: lookup('env', 'CI') == 'true'
