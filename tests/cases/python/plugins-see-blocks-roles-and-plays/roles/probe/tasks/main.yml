- name: Outer
  block:
    - name: In a role
      surroundings:
      register: in_role
      loop: [1]
      loop_control: {loop_var: number}
      vars: {own: 1}
  vars: {of_block: 2}
