//! What the firmware says of the machine.

use churten_value::Map;

use crate::facts::Host;
use crate::probe;

const DMI: &str = "/sys/devices/virtual/dmi/id";

/// The fact, its file in sysfs, and its `dmidecode` keyword.
const FIELDS: [(&str, &str, &str); 18] = [
    ("bios_date", "bios_date", "bios-release-date"),
    ("bios_vendor", "bios_vendor", "bios-vendor"),
    ("bios_version", "bios_version", "bios-version"),
    ("board_asset_tag", "board_asset_tag", "baseboard-asset-tag"),
    ("board_name", "board_name", "baseboard-product-name"),
    ("board_serial", "board_serial", "baseboard-serial-number"),
    ("board_vendor", "board_vendor", "baseboard-manufacturer"),
    ("board_version", "board_version", "baseboard-version"),
    ("chassis_asset_tag", "chassis_asset_tag", "chassis-asset-tag"),
    ("chassis_serial", "chassis_serial", "chassis-serial-number"),
    ("chassis_vendor", "chassis_vendor", "chassis-manufacturer"),
    ("chassis_version", "chassis_version", "chassis-version"),
    ("form_factor", "chassis_type", "chassis-type"),
    ("product_name", "product_name", "system-product-name"),
    ("product_serial", "product_serial", "system-serial-number"),
    ("product_uuid", "product_uuid", "system-uuid"),
    ("product_version", "product_version", "system-version"),
    ("system_vendor", "sys_vendor", "system-manufacturer"),
];

/// SMBIOS chassis types, by number.
const FORM_FACTORS: &str = "Unknown,Other,Unknown,Desktop,Low Profile Desktop,Pizza Box,Mini Tower,Tower,Portable,Laptop,\
    Notebook,Hand Held,Docking Station,All In One,Sub Notebook,Space-saving,Lunch Box,Main Server Chassis,\
    Expansion Chassis,Sub Chassis,Bus Expansion Chassis,Peripheral Chassis,RAID Chassis,Rack Mount Chassis,\
    Sealed-case PC,Multi-system,CompactPCI,AdvancedTCA,Blade,Blade Enclosure,Tablet,Convertible,Detachable,IoT Gateway,\
    Embedded PC,Mini PC,Stick PC";

pub fn collect(host: &Host) -> Map {
    let values = if probe::exists(format!("{DMI}/product_name")) {
        FIELDS.iter().map(|(_, file, _)| from_sysfs(file)).collect()
    } else if let Some(dmidecode) = host.tool("dmidecode") {
        let without_comments = |text: String| text.lines().filter(|line| !line.starts_with('#')).collect();
        probe::in_parallel(&FIELDS, |(_, _, keyword)| {
            dmidecode.clone().args(["-s", keyword]).read().map(without_comments)
        })
    } else {
        vec![None; FIELDS.len()]
    };
    let named = FIELDS.iter().zip(values).map(|((name, ..), value)| (*name, value.unwrap_or_else(|| "NA".to_owned())));
    let mut facts: Map = named.collect();
    // Mainframes have no DMI.
    let mainframe = probe::text("/proc/sysinfo");
    for (name, key) in
        [("system_vendor", "Manufacturer"), ("product_name", "Type"), ("product_serial", "Sequence Code")]
    {
        facts.extend(probe::value_of(&mainframe, ':', key).map(|value| (name, value.trim_start_matches('0'))));
    }
    facts
}

fn from_sysfs(file: &str) -> Option<String> {
    let value = probe::read(format!("{DMI}/{file}"))?;
    if file != "chassis_type" {
        return Some(value);
    }
    let known = value.parse().ok().and_then(|number| FORM_FACTORS.split(',').nth(number));
    Some(known.map_or_else(|| format!("unknown ({value})"), str::to_owned))
}
