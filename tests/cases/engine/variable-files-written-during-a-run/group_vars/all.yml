tier: none
