values: {data: [pong, ö, "", 1, crash]}
