stage: two
