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
    authorized_key awall beadm bower bundler bzr capabilities cli_command cli_config cloud_init_data_facts \
    cloudformation cloudtrail composer consul cpanm cronvar crypttab dconf deploy_helper django_manage dnsimple \
    dpkg_divert easy_install efs efs_info ejabberd_user elasticsearch_plugin etcd3 facter filesystem firewalld \
    flatpak flatpak_remote foreman gce gconftool2 gem get_certificate git_config gunicorn haproxy helm hg homebrew \
    homebrew_cask homebrew_tap htpasswd iam icinga2_feature icinga2_host ini_file interfaces_file ip_netns \
    ipify_facts ipmi_boot ipmi_power irc iso_extract jabber java_cert java_keystore jboss jira katello \
    kernel_blacklist kibana_plugin lambda layman listen_ports_facts lldp locale_gen logstash_plugin luks_device lvg \
    lvol macports mail make mas matrix mattermost maven_artifact modprobe monit mount mqtt mssql_db nagios nclu nmcli \
    npm nsupdate ohai open_iscsi openbsd_pkg openwrt_init opkg osx_defaults pacemaker_cluster pacman pagerduty \
    pam_limits pamd parted patch pear pids pip_package_info pkg5 pkgin pkgng pkgutil portage portinstall psexec \
    pulp_repo puppet python_requirements_info rds read_csv redhat_subscription redis rhn_channel rhn_register riak \
    rocketchat runit say seboolean sefcontext selinux selogin sendgrid seport serverless slack snap snmp_facts sns \
    sns_topic sqs_queue sts_assume_role supervisorctl svc svr4pkg swupd synchronize sysctl syslogger syspatch \
    telegram telnet terraform timezone ufw urpmi vdo virt vmadm wakeonlan xattr xbps xfconf xfs_quota xml yarn zfs \
    zfs_facts znode zpool_facts zypper";
/// How the names of the big families of modules start.
const FAMILIES: &str = "aci_ acme_ aix_ ali_ asa_ atomic_ avi_ aws_ azure_ bigip_ bigiq_ bitbucket_ ce_ clc_ \
    cloudflare_ cloudfront_ cloudscale_ cloudwatch cnos_ cobbler_ consul_ cp_ cs_ datadog_ dellos digital_ocean \
    docker_ dynamodb_ ec2 ecs_ edgeos_ elasticache elb_ eos_ exos_ fmgr_ fortios_ gc_ gce_ gcp_ github_ gitlab_ \
    gluster_ grafana_ hcloud_ hetzner_ hpilo_ hwc_ iam_ icx_ idrac_ influxdb_ ios_ iosxr_ ipa_ jenkins_ junos_ k8s \
    keycloak_ kubevirt_ lambda_ ldap_ linode lxc_ lxd_ manageiq_ meraki_ mongodb_ mso_ mysql_ na_ netapp_ netbox_ \
    netconf_ netscaler_ nios_ nxos_ oci_ ome_ one_ oneview_ onyx_ openssh_ openssl_ openvswitch_ os_ ovirt_ packet_ \
    panos_ pn_ podman_ postgresql_ proxmox proxysql_ purefa_ purefb_ rabbitmq_ rax_ rds_ redfish_ redshift rhsm_ \
    route53 routeros_ rundeck_ s3_ scaleway_ selinux_ sensu_ snow_ sts_ tower_ ucs_ udm_ utm_ vcenter_ virt_ vmware_ \
    vsphere_ vultr_ vyos_ win_ x509_ xenserver_ zabbix_ zypper_";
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
