uses: [rpms]
system: fedora
