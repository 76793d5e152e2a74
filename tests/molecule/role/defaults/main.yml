site_cores: 2
