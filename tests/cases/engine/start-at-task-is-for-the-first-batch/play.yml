# Later batches of `serial` run the whole play.
- hosts: all
  gather_facts: false
  serial: 1
  tasks:
    - set_fact: {has_begun: true}
    - name: second
      assert:
        that: (has_begun is defined) == (inventory_hostname == 'b')
