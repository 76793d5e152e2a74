use churten_params::{Params, Returned, returns};
use churten_protocol::forecast::Effect;

use super::busybox;
use super::shadow_tools::{Tools, apply};
use crate::{CheckMode, Context, Failure, Module, Presence, Program, Reach, Success, accounts};

/// Add, change or remove a group.
#[derive(Params)]
#[params(required_if(non_unique = true, gid))]
pub struct Group {
    /// The group's name.
    name: String,
    /// Whether the group should exist.
    #[param(default = "present")]
    state: Presence,
    /// The group's id.
    gid: Option<u32>,
    /// Take a new group's id from the range for system groups.
    system: bool,
    /// Allow `gid` to be one that another group has.
    non_unique: bool,
    /// The lowest id that a new group may get.
    gid_min: Option<u32>,
    /// The highest id that a new group may get.
    gid_max: Option<u32>,
    /// Remove the group even if it is a user's primary group.
    force: bool,
    /// Look only at `/etc/group`, and change it with libuser's tools.
    local: bool,
}

impl Module for Group {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Host;
    const RETURNS: &'static [Returned] = returns! {
        name: str,
        state: str,
        /// The id, if the group exists.
        gid: int,
        /// The value of the parameter.
        system: bool,
        stdout: str,
        stderr: str,
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        self.check_local_options()?;
        let current = self.observe(context);
        let is_busybox = busybox::manages_accounts(context, &["alpine"], "groupadd");
        let step = self.plan(Tools { context, local: self.local, is_busybox }, current.as_ref())?;
        let is_changed = step.is_some() || (is_busybox && self.edit_gid(context, current.as_ref())?);
        let mut outcome = Success::unchanged().with("name", &self.name).with("state", self.state.as_str());
        apply(context, &self.name, step.as_slice(), &mut outcome)?;
        if is_changed && context.check_mode() {
            self.foresee(context, current.as_ref());
            if current.is_some() != (self.state == Presence::Present) {
                return Ok(Success::changed());
            }
        }
        Ok(match if is_changed { self.observe(context) } else { current } {
            Some(group) if accounts::is_placeholder_id(group.gid) => outcome,
            Some(group) => outcome.with("system", self.system).with("gid", group.gid),
            None => outcome,
        })
    }
}

impl Group {
    fn check_local_options(&self) -> Result<(), Failure> {
        let complaint = match (self.force, self.gid_min, self.gid_max) {
            _ if !self.local => return Ok(()),
            (true, ..) => "`force` and `local` are mutually exclusive, since lgroupdel cannot force",
            (_, Some(_), _) => "`gid_min` and `local` exclude each other",
            (.., Some(_)) => "`gid_max` and `local` exclude each other",
            _ => return Ok(()),
        };
        Err(Failure::new(complaint))
    }

    fn foresee(&self, context: &Context, current: Option<&accounts::Group>) {
        if self.state == Presence::Absent {
            return context.foresee(Effect::Group(self.name.clone(), None));
        }
        let gid = self.gid.unwrap_or_else(|| context.placeholder_id());
        let members = current.map(|group| group.members.clone()).unwrap_or_default();
        context.foresee_group(&accounts::Group { name: self.name.clone(), gid, members });
    }

    fn observe(&self, context: &Context) -> Option<accounts::Group> {
        context.group_by_name(&self.name).filter(|_| !self.local || accounts::is_local("group", &self.name))
    }

    fn plan<'a>(&self, tools: Tools<'a>, current: Option<&accounts::Group>) -> Result<Option<Program<'a>>, Failure> {
        if tools.is_busybox {
            return self.busybox_plan(tools.context, current.is_some());
        }
        if self.local && self.state == Presence::Present {
            self.check_gid_is_free()?;
        }
        let with_gid = |program: Program<'a>| program.option("-g", self.gid).flag("-o", self.non_unique);
        let program = match (self.state, current) {
            (Presence::Absent, Some(_)) => tools.get("groupdel")?.flag("-f", self.force),
            (Presence::Present, None) => with_gid(tools.get("groupadd")?)
                .flag("-r", self.system)
                .option("-K", self.gid_min.map(|gid| format!("GID_MIN={gid}")))
                .option("-K", self.gid_max.map(|gid| format!("GID_MAX={gid}"))),
            (Presence::Present, Some(group)) if self.gid.is_some_and(|gid| gid != group.gid) => {
                with_gid(tools.get("groupmod")?)
            }
            _ => return Ok(None),
        };
        Ok(Some(program.args(["--", &self.name])))
    }

    fn busybox_plan<'a>(&self, context: &'a Context, exists: bool) -> Result<Option<Program<'a>>, Failure> {
        let program = match (self.state, exists) {
            (Presence::Absent, true) if self.force => {
                return Err(Failure::new("BusyBox cannot remove a group by `force`: remove its users first"));
            }
            // It has no options, and would take `--` for the name.
            (Presence::Absent, true) => return Ok(Some(context.tool("delgroup")?.arg(&self.name))),
            (Presence::Present, false) => context
                .tool("addgroup")?
                .option("-g", self.gid)
                .flag("-S", self.system)
                .option("-K", self.gid_min.map(|gid| format!("GID_MIN={gid}")))
                .option("-K", self.gid_max.map(|gid| format!("GID_MAX={gid}"))),
            _ => return Ok(None),
        };
        Ok(Some(program.args(["--", &self.name])))
    }

    /// BusyBox has no program for this. Says whether the id had to change.
    fn edit_gid(&self, context: &Context, current: Option<&accounts::Group>) -> Result<bool, Failure> {
        let differs = |gid: &u32| self.state == Presence::Present && current.is_some_and(|group| group.gid != *gid);
        let Some(gid) = self.gid.filter(differs) else { return Ok(false) };
        if let Some(other) = context.group_by_id(gid) {
            return Err(Failure::new(format!("The group {} has the id {gid} already", other.name)));
        }
        busybox::edit_entry(context, "/etc/group", &self.name, &[(2, gid.to_string())])?;
        Ok(true)
    }

    /// libuser would hand out the id a second time.
    fn check_gid_is_free(&self) -> Result<(), Failure> {
        let wanted = self.gid.filter(|gid| *gid != 0);
        match accounts::all_groups().iter().find(|group| Some(group.gid) == wanted && group.name != self.name) {
            Some(other) => Err(Failure::new(format!("GID '{}' already exists with group '{}'", other.gid, other.name))),
            None => Ok(()),
        }
    }
}
