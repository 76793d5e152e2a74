//! A play's handlers, which are loaded after its tasks.

use churten_source::{Diagnostic, Result, notices};
use churten_value::{List, Value};

use super::steps::is_block;
use super::{Builder, Scope};
use crate::{HandlerGroup, Step};

/// A play's `handlers` or a role's file of them, as one use of it has them in scope.
pub(super) struct HandlerList {
    pub entries: List,
    pub scope: Scope,
}

impl HandlerList {
    fn role_name(&self) -> Option<&str> {
        self.scope.role.as_ref().map(|scope| scope.role.full_name.as_str())
    }

    fn is_copy_of(&self, other: &Self) -> bool {
        self.entries.ptr_eq(&other.entries) && self.role_name() == other.role_name()
    }
}

impl Builder<'_> {
    /// Each use of a role brings its handlers again. Of several with one name only the last can be notified, so a
    /// copy that a later one hides whole is not loaded.
    pub(super) fn handlers(&mut self, lists: &[HandlerList]) -> Result<Vec<HandlerGroup>> {
        let (mut hiding, mut last_first) = (Vec::<&HandlerList>::new(), Vec::new());
        for list in lists.iter().rev().filter(|list| !list.entries.is_empty()) {
            if hiding.iter().any(|later| list.is_copy_of(later)) {
                continue;
            }
            let (groups, is_uniform) = self.handler_list(list)?;
            hiding.extend(is_uniform.then_some(list));
            last_first.push(groups);
        }
        Ok(last_first.into_iter().rev().flatten().collect())
    }

    /// Also says whether every copy of the list has handlers of just these names.
    fn handler_list(&mut self, list: &HandlerList) -> Result<(Vec<HandlerGroup>, bool)> {
        let memory = self.parser.memory.zip(list.entries.span().zip(list.role_name()));
        if let Some(groups) = memory.and_then(|(memory, (file, role))| memory.spent_handlers(file, role)) {
            return Ok((groups, true));
        }
        self.has_rendered.set(false);
        let faults = self.parser.fault_count();
        let groups = self.handler_groups(list)?;
        let is_fixed = |name: &Value| name.is_plain() && name.is_truthy();
        let is_uniform = !self.has_rendered.get()
            && self.parser.fault_count() == faults
            && groups.iter().flatten().all(|handler| handler.name.as_ref().is_some_and(is_fixed));
        if let Some((memory, (file, role))) = memory.filter(|_| is_uniform) {
            memory.note_handlers(file, role, &groups);
        }
        Ok((groups, is_uniform))
    }

    fn handler_groups(&mut self, list: &HandlerList) -> Result<Vec<HandlerGroup>> {
        let scope = Scope { is_handler: true, ..list.scope.clone() };
        let mut groups: Vec<HandlerGroup> = Vec::new();
        let mut is_group_open = false;
        for (index, entry) in list.entries.iter().enumerate() {
            let is_single = entry.as_map().is_some_and(|node| !is_block(node));
            if !(is_single && is_group_open) {
                groups.push(Vec::new());
            }
            is_group_open = is_single;
            if let Some(group) = groups.last_mut().filter(|_| !entry.is_none()) {
                let mut steps = Vec::new();
                self.entry(&list.entries, index, &scope, &mut steps)?;
                collect_handlers(&steps, group);
            }
        }
        groups.retain(|group| !group.is_empty());
        Ok(groups)
    }
}

fn collect_handlers(steps: &[Step], group: &mut HandlerGroup) {
    for step in steps {
        match step {
            Step::Task(task) => group.push(task.clone()),
            Step::Block(block) => {
                let unused = crate::all_tasks(&block.rescue).chain(crate::all_tasks(&block.always)).next();
                let notice = Diagnostic::warning("`rescue` and `always` have no effect in a block of handlers.");
                notices::warn(notice.at(unused.and_then(|task| task.span)));
                collect_handlers(&block.block, group);
            }
        }
    }
}
