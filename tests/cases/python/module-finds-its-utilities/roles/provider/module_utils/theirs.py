WHERE = "role"
