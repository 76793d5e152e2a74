fresh_host: true
watch: crontab -l -u deploy | grep -n ''; grep -n '' /etc/cron.d/demo; stat -c %a /etc/cron.d/demo
setup: printf '# mine\n5 4 * * * old\n' | crontab -u deploy -
steps:
  - {name: a job, cron: {name: one, user: deploy, hour: 3, job: "run > /dev/null"}}
  - {name: another time, cron: {name: one, user: deploy, special_time: daily, job: run, disabled: true, backup: true}, vary: [backup_file]}
  - {name: a job that had no name, cron: {name: old, user: deploy, minute: 5, hour: 4, job: old}}
  - {name: a variable, cron: {name: PATH, env: true, user: deploy, value: /bin}}
  - {name: a variable after it, cron: {name: A, env: true, user: deploy, value: "", insertafter: PATH}}
  - {name: after a missing one, cron: {name: B, env: true, user: deploy, value: x, insertbefore: NONE}}
  - {name: a removal, cron: {name: one, user: deploy, state: absent}}
  - {name: a file, cron: {name: two, cron_file: demo, user: root, job: run}}
  - {name: the file's last job, cron: {name: two, cron_file: demo, state: absent}}
  - name: a user who is shut out
    before: echo root > /etc/cron.allow
    cron: {name: old, user: deploy, minute: 5, hour: 4, job: old}
    vary: [msg]
