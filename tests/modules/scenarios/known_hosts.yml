setup: |
  cat > hosts <<END
  # comment
  one.example,10.0.0.1 ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl
  @cert-authority *.example ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAfuCHKVTjquxvt6CM6tdG4SLp1Btn/nOeHHE5UOzRdf
  END
steps:
  - name: add a key for a port
    known_hosts:
      path: /w/hosts
      name: "[two.test]:2222"
      key: "[two.test]:2222 ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl"
  - name: replace a key of the same type
    known_hosts:
      path: /w/hosts
      name: ONE.example
      key: one.example ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAfuCHKVTjquxvt6CM6tdG4SLp1Btn/nOeHHE5UOzRdf
  - name: a key for another host
    known_hosts:
      path: /w/hosts
      name: three.test
      key: four.test ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAfuCHKVTjquxvt6CM6tdG4SLp1Btn/nOeHHE5UOzRdf
  - {name: remove a host, known_hosts: {path: /w/hosts, name: "[two.test]:2222", state: absent}, vary: [after]}
  - name: a hashed key in a new file
    known_hosts:
      path: /w/hashed
      name: five.test
      hash_host: true
      key: five.test ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAfuCHKVTjquxvt6CM6tdG4SLp1Btn/nOeHHE5UOzRdf
    vary: [before, after, host_state]
