//! The host that does a task's work, which under `delegate_to` is the delegate, and how to reach it.

use churten_playbook::{Keyword, refuse_unsupported_connection};
use churten_source::Result;
use churten_template::Templar;
use churten_transport::{Keywords, Settings};
use churten_value::{Text, Value};
use churten_vars::{Definition, HostScope};

use super::{Job, TaskScope};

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
        refuse_unsupported_connection(settings.transport.name())?;
        Ok(settings)
    }
}
