# Without force, git keeps commits on a detached HEAD and on a shallow clone's other branch. It still follows a remote
# that was rewritten, since the clone then has no commit of its own.
- hosts: localhost
  gather_facts: false
  environment:
    GIT_AUTHOR_NAME: test
    GIT_AUTHOR_EMAIL: test@example.invalid
    GIT_COMMITTER_NAME: test
    GIT_COMMITTER_EMAIL: test@example.invalid
  module_defaults:
    git: {repo: "{{ playbook_dir }}/origin"}
  tasks:
    - shell: |
        set -e
        git init -q -b main origin
        git -C origin commit -q --allow-empty -m first
        git -C origin tag v1
        git -C origin commit -q --allow-empty -m second
        for name in detached other plain fetched; do git clone -q "file://$PWD/origin" $name; done
        git -C detached checkout -q v1
        git -C detached commit -q --allow-empty -m hotfix
        git -C other commit -q --allow-empty -m hotfix
        git -C other checkout -q -b side v1
        git -C origin commit -q --allow-empty --amend -m rewritten
        git -C fetched fetch -q
    - git: {dest: "{{ playbook_dir }}/detached", version: v1}
      register: refused
      failed_when: "'local commits will be lost' not in refused.msg"
    - git: {dest: "{{ playbook_dir }}/other", version: main, depth: 1}
      register: refused
      failed_when: "'local commits will be lost' not in refused.msg"
    - git: {dest: "{{ playbook_dir }}/other", version: main}
      check_mode: true
      register: refused
      failed_when: "'local commits will be lost' not in refused.msg"
    - git: {dest: "{{ playbook_dir }}/{{ item }}"}
      loop: [plain, fetched]
    - git: {dest: "{{ playbook_dir }}/detached", version: v1, force: true}
    - command: git -C {{ item.0 }} log -1 --format=%s {{ item.1 }}
      loop: [[other, main], [plain, HEAD], [fetched, HEAD], [detached, HEAD]]
      register: tips
    - assert:
        that: tips.results | map(attribute='stdout') == ['hotfix', 'rewritten', 'rewritten', 'first']
