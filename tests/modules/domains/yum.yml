uses: [rpms]
system: rocky
