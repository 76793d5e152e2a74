//! `community.general.timezone`. It confirms that the host has the zone, and leaves changes to the original.

use std::path::Path;

use churten_params::{Params, Returned};
use churten_value::map;

use super::{read_text, require};
use crate::{CheckMode, Context, Diff, Failure, Module, Reach, Success};

/// Keep the host in a time zone.
#[derive(Params)]
#[params(required_one_of(hwclock, name))]
pub struct Timezone {
    /// The zone, such as `Asia/Tokyo`.
    name: Option<String>,
    /// Which time the hardware clock keeps.
    #[param(alias = "rtc", choices = ["local", "UTC"])]
    hwclock: Option<String>,
}

impl Module for Timezone {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Host;
    const RETURNS: &'static [Returned] = &[];

    fn run(self, context: &Context) -> Result<Success, Failure> {
        let (Some(name), None) = (self.name, self.hwclock) else {
            return Err(Failure::unsupported("the task is about the hardware clock"));
        };
        let zone = format!("/usr/share/zoneinfo/{name}");
        let link = context.at("/etc/localtime").read_link().unwrap_or_default();
        let is_linked = link.to_str().is_some_and(|link| link.strip_prefix("..").unwrap_or(link) == zone);
        require(is_linked && context.at(&zone).is_file(), "/etc/localtime is no link to the zone")?;

        let recorded = read_text(context, Path::new("/etc/timezone"))?;
        require(recorded.as_ref().is_none_or(|text| text.trim_end() == name), "/etc/timezone names another zone")?;
        // With Debian's file, the answer is the same with systemd and without it. Otherwise only systemd can agree.
        let is_certain = recorded.is_some() && context.find_executable("dpkg-reconfigure").is_some();
        require(is_certain || zone_of_systemd(context).as_ref() == Some(&name), "the zone may have to change")?;
        let side = map! { "name" => name };
        Ok(Success::unchanged().with("diff", Diff::new(side.clone(), side)))
    }
}

fn zone_of_systemd(context: &Context) -> Option<String> {
    context.needs_real(Path::new("/etc/localtime"));
    let zone = context.tool("timedatectl").ok()?.args(["show", "--property=Timezone", "--value"]).read()?;
    Some(zone.trim().to_owned())
}
