winner: two
