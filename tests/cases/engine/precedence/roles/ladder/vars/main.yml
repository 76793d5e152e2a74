over_vars_file: role
over_role: role
