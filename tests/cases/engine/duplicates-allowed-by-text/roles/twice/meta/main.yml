allow_duplicates: "{{ true }}"
