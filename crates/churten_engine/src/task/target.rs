//! The host that does a task's work, which under `delegate_to` is the delegate, and how to reach it.

use churten_playbook::{Keyword, Strategy};
use churten_source::{Diagnostic, Result};
use churten_template::Templar;
use churten_transport::{Keywords, Settings};
use churten_value::{Text, Value};
use churten_vars::{Definition, HostScope};

use super::{Job, TaskScope};

const VIA: &str = "mitogen_via";

pub(super) struct Target<'a> {
    job: &'a Job<'a>,
    task_templar: &'a Templar,
    name: &'a Text,
    variables: &'a HostScope,
    pub templar: Templar,
}

impl<'a> Target<'a> {
    pub fn new(job: &'a Job<'a>, scope: &'a TaskScope) -> Self {
        let task_templar = scope.templar();
        let (name, variables, templar) = match scope.delegate() {
            Some((name, delegate)) => (name, &**delegate, task_templar.with_scope(delegate.clone())),
            None => (&job.host_name, scope.host(), task_templar.clone()),
        };
        Self { job, task_templar, name, variables, templar }
    }

    /// One of its variables, rendered; `None` if no variable sets it, or it is `omit`.
    pub fn variable(&self, name: &str) -> Result<Option<Value>> {
        self.render(name, self.variables.definition(name))
    }

    fn render(&self, name: &str, definition: Option<Definition>) -> Result<Option<Value>> {
        match definition {
            None => Ok(None),
            Some(definition) if definition.value.is_plain() => Ok(Some(definition.value)),
            Some(_) => self.templar.variable(name),
        }
    }

    pub fn settings(&self) -> Result<Settings> {
        let (job, options) = (self.job, &self.job.run.options);
        let text = |keyword| job.keyword::<Text>(self.task_templar, keyword);
        let (connection, remote_user) = (text(Keyword::Connection)?, text(Keyword::RemoteUser)?);
        let (become_method, become_user) = (text(Keyword::BecomeMethod)?, text(Keyword::BecomeUser)?);
        let (become_exe, become_flags) = (text(Keyword::BecomeExe)?, text(Keyword::BecomeFlags)?);
        let keywords = Keywords {
            connection: connection.as_deref(),
            remote_user: remote_user.as_deref(),
            port: job.keyword(self.task_templar, Keyword::Port)?,
            r#become: job.keyword(self.task_templar, Keyword::Become)?,
            become_method: become_method.as_deref(),
            become_user: become_user.as_deref(),
            become_exe: become_exe.as_deref(),
            become_flags: become_flags.as_deref(),
            password: options.password.as_deref(),
            become_password: options.become_password.as_deref(),
            base_dir: Some(job.task.search_path.playbook_dir()),
        };
        // A delegate's variables see the original host's name, but it is the delegate that is connected to.
        let find = self.variables.finder();
        let variable = |name: &str| match name {
            "inventory_hostname" => Ok(Some(self.name.into())),
            _ => self.render(name, find(name)),
        };
        let settings = Settings::resolve(job.run.project.config(), &keywords, &variable)?;
        match variable(VIA)?.filter(Value::is_truthy) {
            Some(via) if self.is_under_mitogen()? => self.through(settings, &via, &mut vec![self.name.clone()]),
            _ => Ok(settings),
        }
    }

    fn is_under_mitogen(&self) -> Result<bool> {
        Ok(match self.job.site.play().and_then(|play| play.strategy.as_ref()) {
            Some(written) => Strategy::is_mitogen(&self.task_templar.template_required(written)?.to_string()),
            None => Strategy::is_mitogen(&self.job.run.project.config().run.strategy),
        })
    }

    /// `settings`, from the host that `via` names as `[[sudo:]user@]host`. As in Mitogen, that host is reached as its
    /// own variables say, whatever keywords the task has. `chain` has the hosts that lead to it.
    fn through(&self, settings: Settings, via: &Value, chain: &mut Vec<Text>) -> Result<Settings> {
        let (project, written) = (&self.job.run.project, via.to_string());
        let refuse = |message: String| Err(Diagnostic::error(message).at(via.span()));
        let (who, name) = written.rsplit_once('@').unwrap_or(("", &written));
        let (method, user) = who.rsplit_once(':').unwrap_or(("sudo", who));
        let name = Text::from(name);
        if method != "sudo" {
            return refuse(format!("`{VIA}` can change user only with `sudo`, not with `{method}`"));
        }
        if chain.contains(&name) {
            return refuse(format!("`{VIA}` leads in a circle through '{name}'; unset it for that host"));
        }
        if project.variables().inventory().find_host(&name).is_none() {
            return refuse(format!("`{VIA}` names '{name}', which is not in the inventory"));
        }
        chain.push(name.clone());

        let scope = self.job.site.bare_scope_of(&name)?;
        let templar = project.templar(scope.clone());
        let variable = |variable: &str| match scope.definition(variable) {
            _ if variable == "inventory_hostname" => Ok(Some(Value::from(&name))),
            Some(_) => templar.variable(variable),
            None => Ok(None),
        };
        let keywords = Keywords { password: self.job.run.options.password.as_deref(), ..Keywords::default() };
        let mut jump_host = Settings::resolve(project.config(), &keywords, &variable)?;
        if let Some(via) = variable(VIA)?.filter(Value::is_truthy) {
            jump_host = self.through(jump_host, &via, chain)?;
        }
        settings.via(&jump_host, Some(user).filter(|user| !user.is_empty()))
    }
}
