- hosts: localhost
  tasks:
    - command: id
      register: who
      failed_when: who.rc not in [0, 1]
    - assert:
        that:
          - who.stdout == 'root'
          - "'uid=0' in who.stdout"
          - ansible_distribution_major_version | int >= 9
    - ping:
      when: ansible_distribution_version is version('8.2', '>=')
