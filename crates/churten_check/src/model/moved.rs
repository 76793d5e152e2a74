//! The short names that ansible-core once had, and now sends to a collection.
//!
//! An installed ansible-core says where each went. Without one, these keep them from being taken for mistakes.

use churten_loader::PluginKind;

use super::words::is_among;

pub(crate) const FILTERS: &str = "cidr_merge comp_type5 gcp_kms_decrypt gcp_kms_encrypt hash_salt hwaddr ip4_hex \
    ipaddr ipmath ipsubnet ipv4 ipv6 ipwrap json_query k8s_config_resource_name network_in_network network_in_usable \
    next_nth_usable nthhost parse_cli parse_cli_textfsm parse_xml previous_nth_usable random_mac reduce_on_network \
    slaac type5_pw vlan_parser";
const LOOKUPS: &str = "avi aws_account_attribute aws_secret aws_service_ip_ranges aws_ssm cartesian chef_databag \
    conjur_variable consul_kv cpm_metering cpm_status credstash cyberarkpassword dig dnstxt etcd filetree flattened \
    gcp_storage_file grafana_dashboard hashi_vault hiera k8s keyring laps_password lastpass lmdb_kv manifold mongodb \
    nios nios_next_ip nios_next_network onepassword onepassword_raw openshift passwordstore rabbitmq redis shelvefile \
    skydive";
/// Of the thousands of such modules, the common ones.
const MODULES: &str = "acl alternatives apache2_mod_proxy apache2_module apk apt_repo apt_rpm archive at \
    authorized_key bower bundler bzr capabilities cli_command cli_config cloud_init_data_facts cloudformation composer \
    consul cpanm cronvar crypttab dconf deploy_helper django_manage dpkg_divert easy_install efs efs_info \
    elasticsearch_plugin etcd3 facter filesystem firewalld flatpak flatpak_remote gconftool2 gem get_certificate \
    git_config haproxy helm hg homebrew homebrew_cask homebrew_tap htpasswd icinga2_feature icinga2_host ini_file \
    interfaces_file ipify_facts ipmi_boot ipmi_power irc iso_extract java_cert java_keystore jira kernel_blacklist \
    kibana_plugin lambda listen_ports_facts locale_gen logstash_plugin luks_device lvg lvol macports mail make mas \
    matrix mattermost maven_artifact modprobe monit mount nagios nmcli npm nsupdate open_iscsi openbsd_pkg opkg \
    osx_defaults pacemaker_cluster pacman pagerduty pam_limits pamd parted patch pear pids pip_package_info pkg5 pkgin \
    pkgng portage puppet python_requirements_info rds read_csv redhat_subscription redis rhn_channel rhn_register \
    rocketchat runit seboolean sefcontext selinux selogin seport slack snap sns sns_topic sqs_queue sts_assume_role \
    supervisorctl swupd synchronize sysctl syslogger syspatch telegram terraform timezone ufw virt wakeonlan xattr \
    xbps xfconf xfs_quota xml yarn zfs zfs_facts zpool_facts zypper";
/// How the names of the big families of modules start.
const FAMILIES: &str = "aci_ acme_ aix_ asa_ aws_ azure_ bigip_ cloudflare_ cloudfront_ consul_ cs_ digital_ocean \
    docker_ ec2 ecs_ elb_ eos_ fortios_ gce_ gcp_ github_ gitlab_ gluster_ grafana_ hcloud_ iam_ idrac_ influxdb_ ios_ \
    iosxr_ ipa_ jenkins_ junos_ k8s keycloak_ lambda_ ldap_ lxc_ lxd_ meraki_ mongodb_ mysql_ na_ netbox_ netconf_ \
    nios_ nxos_ openssh_ openssl_ openvswitch_ os_ ovirt_ panos_ podman_ postgresql_ proxmox proxysql_ rabbitmq_ rax_ \
    rds_ redfish_ rhsm_ route53 s3_ scaleway_ selinux_ sensu_ tower_ vcenter_ virt_ vmware_ vultr_ vyos_ win_ zabbix_ \
    zypper_";
/// What `module_defaults` may name after `group/`.
const ACTION_GROUPS: &str = "acme aws azure cpm docker gcp k8s os ovirt vmware";

/// Whether it is one of the modules that are listed by their whole name.
pub(crate) fn is_listed_module(name: &str) -> bool {
    is_among(MODULES, name)
}

/// A group of actions counts as a module, and is named with its `group/`.
pub(crate) fn has_moved(kind: PluginKind, name: &str) -> bool {
    match kind {
        PluginKind::Filter => is_among(FILTERS, name),
        PluginKind::Lookup => is_among(LOOKUPS, name),
        PluginKind::Module if let Some(group) = name.strip_prefix("group/") => is_among(ACTION_GROUPS, group),
        PluginKind::Module => is_listed_module(name) || FAMILIES.split(' ').any(|start| name.starts_with(start)),
        _ => false,
    }
}
