winner: one
