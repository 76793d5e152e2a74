uses: [programs]
setup: apt-get -qq update && apt-get -qq install python3-pexpect >/dev/null 2>&1
bases: [[command, responses]]
values:
  command: ["sh -c 'printf Name:; read a; printf Name:; read b; echo $a $b | tee /w/made'", pwd, "sh -c 'exit 3'"]
  responses: [{"Name:": ann}, {"(?i)name": [ann, ö]}, {Name: [ann]}]
  timeout: [5]
faults:
  no directory, and nothing to do: {state: file, args: {command: pwd, responses: {a: b}, creates: /etc/passwd, chdir: /nowhere}}
