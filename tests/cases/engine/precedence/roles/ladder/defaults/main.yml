defaults: defaults
over_defaults: defaults
