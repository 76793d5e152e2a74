# The task after `async` with `poll: 0` finds what the job does first.
- hosts: localhost
  gather_facts: false
  tasks:
    - {shell: "touch started; sleep 2", async: 30, poll: 0}
    - {stat: {path: started}, register: marker, failed_when: not marker.stat.exists}
    - {ansible.builtin.command: "sh -c 'date >/dev/null; touch again; sleep 2'", async: 30, poll: 0}
    - {stat: {path: again}, register: marker, failed_when: not marker.stat.exists}
