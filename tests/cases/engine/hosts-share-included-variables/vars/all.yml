own: "{{ inventory_hostname }}"
