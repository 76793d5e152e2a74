- hosts: localhost
  tasks:
    - command: id
      register: who
      failed_when: who.rc not in ['0', '1']  # mistake
    - assert:
        that:
          - who == 'root'  # mistake
          - "'uid=0' in who"  # mistake
          - ansible_distribution_major_version >= "9"  # mistake
    - ping:
      when: ansible_distribution_version | int >= 8.2  # mistake
