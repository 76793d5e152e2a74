uses: [rpm keys]
system: fedora
