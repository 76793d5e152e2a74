over_play: vars_file
over_vars_file: vars_file
