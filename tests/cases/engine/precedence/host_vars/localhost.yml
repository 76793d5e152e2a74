over_child: host_file
over_host_line: host_file
over_host_file: host_file
