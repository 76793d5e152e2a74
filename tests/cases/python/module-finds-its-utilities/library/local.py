from ansible.module_utils import theirs
from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.ours.deep import WHERE

try:
    from ansible.module_utils.absent import OPTIONAL
except ImportError:
    OPTIONAL = "no optional"

AnsibleModule({}).exit_json(found=[WHERE, theirs.WHERE, OPTIONAL])
