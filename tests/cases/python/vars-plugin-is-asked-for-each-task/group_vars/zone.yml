winner: file
