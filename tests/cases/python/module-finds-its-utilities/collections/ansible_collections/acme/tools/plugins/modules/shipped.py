from ansible.module_utils.basic import AnsibleModule

from ..module_utils import present
from ..module_utils.former import WHERE

AnsibleModule({}).exit_json(found=[present.WHERE, WHERE])
