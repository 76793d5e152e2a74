//! The programs that change accounts: the shadow suite's, with `local` libuser's, or BusyBox's.

use crate::{Context, Failure, Output, Program, Success};

#[derive(Clone, Copy)]
pub struct Tools<'a> {
    pub context: &'a Context,
    pub local: bool,
    pub is_busybox: bool,
}

impl<'a> Tools<'a> {
    /// `useradd`, say, or `luseradd`.
    pub fn get(&self, name: &str) -> Result<Program<'a>, Failure> {
        let name = if self.local { format!("l{name}") } else { name.to_owned() };
        self.context.tool(&name)
    }
}

/// Runs the steps of a plan for the account `name`, and puts what they print into `outcome`.
pub fn apply(context: &Context, name: &str, steps: &[Program], outcome: &mut Success) -> Result<(), Failure> {
    let mut printed = Output::default();
    for step in steps {
        let Some(output) = context.change_with(step)? else { continue };
        if !output.success() {
            return Err(Failure::new(output.stderr_text()).with("name", name).with("rc", output.rc));
        }
        printed.stdout.extend(output.stdout);
        printed.stderr.extend(output.stderr);
    }
    for (key, text) in [("stdout", printed.stdout_text()), ("stderr", printed.stderr_text())] {
        if !text.is_empty() {
            outcome.set(key, text);
        }
    }
    Ok(())
}
