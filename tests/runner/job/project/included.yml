- debug:
    var: inventory_hostname
