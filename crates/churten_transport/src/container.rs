//! Entering a container with `docker exec` or `podman exec`.

use churten_value::Value;

use crate::Result;
use crate::route::words;
use crate::settings::options::{Docker, Podman};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Container {
    pub connection: &'static str,
    pub name: String,
    pub user: Option<String>,
    pub timeout: u32,
    executable: String,
    args: String,
    environment: Vec<String>,
    directory: Option<String>,
    privileged: bool,
}

impl Container {
    pub(crate) fn docker(Docker { name, user, args, timeout, environment, directory, privileged }: Docker) -> Self {
        let (connection, executable) = ("community.docker.docker", "docker".into());
        let environment = assignments(&environment);
        Self { connection, name, user, timeout, executable, args, environment, directory, privileged }
    }

    pub(crate) fn podman(Podman { name, user, executable, args, timeout, environment, directory }: Podman) -> Self {
        let (connection, environment) = ("containers.podman.podman", assignments(&environment));
        Self { connection, name, user, timeout, executable, args, environment, directory, privileged: false }
    }

    /// The words that precede a program to run inside.
    pub(crate) fn exec(&self) -> Result<Vec<String>> {
        let mut argv = vec![self.executable.clone()];
        argv.extend(words("the container's extra arguments", &self.args)?);
        argv.push("exec".into());
        let users = self.user.iter().filter(|user| !user.is_empty()).map(|user| ("-u", user));
        let variables = self.environment.iter().map(|assignment| ("-e", assignment));
        let directories = self.directory.iter().map(|directory| ("-w", directory));
        argv.extend(users.chain(variables).chain(directories).flat_map(|(flag, value)| [flag.into(), value.clone()]));
        argv.extend(self.privileged.then(|| "--privileged".into()));
        argv.extend(["-i".into(), self.name.clone()]);
        Ok(argv)
    }
}

fn assignments(environment: &Value) -> Vec<String> {
    environment.as_map().into_iter().flat_map(|map| map.iter()).map(|(name, value)| format!("{name}={value}")).collect()
}
