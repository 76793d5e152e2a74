level: edge file
