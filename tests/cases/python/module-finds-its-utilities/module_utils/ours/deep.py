WHERE = "project"
