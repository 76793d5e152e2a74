reset: crontab -r 2>/dev/null || true; crontab -u deploy -r 2>/dev/null || true; rm -f /etc/cron.d/demo
states:
  absent: ""
  job: "printf '#Ansible: demo\\n* * * * * old\\n' | crontab -"
  others: "printf 'PATH=/bin\\n# mine\\n5 4 * * * mine\\n#Ansible: other\\n@daily other\\n\\n' | tee /etc/cron.d/demo | crontab -"
  variable: "printf 'demo=\"old\"\\nPATH=/bin\\n' | crontab -"
  file: "printf '#Ansible: demo\\n* * * * * root old\\n' >/etc/cron.d/demo"
watch: crontab -l | grep -n ''; crontab -l -u deploy | grep -n ''; grep -n '' /etc/cron.d/demo; stat -c %a /etc/cron.d/demo
vary: [backup_file]
bases: [[name, job], [name, job], [name, state], [name, job, cron_file, user], [name, job, env]]
values:
  name: [demo]
  job: [old, "echo 'ö' >/dev/null 2>&1"]
  cron_file: [demo, /etc/cron.d/demo]
  user: [root, deploy]
  minute: [0, "*/5"]
  hour: ["1,13"]
  day: [1]
  month: [jan]
  weekday: [1-5]
  insertafter: [PATH, missing]
  insertbefore: [PATH]
