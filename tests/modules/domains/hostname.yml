reset: hostname testhost; echo testhost >/etc/hostname
watch: hostname; cat /etc/hostname
bases: [[name]]
values: {name: [testhost, web1, Web1.example.test], use: [debian, systemd, generic]}
