uses: [rpm keys]
system: rocky
