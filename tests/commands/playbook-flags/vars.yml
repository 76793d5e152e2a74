word: file
count: 3
