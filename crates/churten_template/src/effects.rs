//! What a render does beside turning variables into a value.
//!
//! Ansible renders everything in its turn, and afresh. churten reuses what it has rendered, and renders a loop's items
//! before the earlier ones have run. No playbook can tell so long as the render is pure, so whatever is not pure says so
//! to the [`Recorder`] that all of a task's templars share. The evaluator does that where it calls a function or a
//! lookup, or loads a file, so a macro, a lazy variable or a `vars` lookup needs no case of its own. A plugin or a
//! lookup that does not declare otherwise has [`Effect::Unknown`].

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};

use churten_source::{Diagnostic, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The result may differ next time, by chance, but it does not depend on when it is asked for.
    Varies,
    /// It reads the controller's files, which a host may share.
    ReadsFile,
    ReadsClock,
    /// It reads what the running task has returned so far.
    ReadsOwnResult,
    /// It may do anything: run a program, write a file, or ask a server.
    Unknown,
}

/// A set of effects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects(u8);

impl Effects {
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn has(self, effect: Effect) -> bool {
        self.0 & Self::from(effect).0 != 0
    }

    /// Whether there is no effect but these.
    pub fn has_only(self, allowed: &[Effect]) -> bool {
        let allowed = allowed.iter().fold(Self::default(), |all, effect| all.and(*effect));
        self.0 & !allowed.0 == 0
    }

    pub fn and(self, other: impl Into<Self>) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl From<Effect> for Effects {
    fn from(effect: Effect) -> Self {
        Self(1 << effect as u8)
    }
}

static UNKNOWN_EFFECTS: AtomicU64 = AtomicU64::new(0);

/// How many times any render has done something that may have changed anything.
pub fn count_of_unknown_effects() -> u64 {
    UNKNOWN_EFFECTS.load(Ordering::SeqCst)
}

#[derive(Default)]
pub struct Recorder {
    /// Those since the innermost [`Recorder::watch`] began.
    seen: Cell<Effects>,
    is_on_trial: Cell<bool>,
}

impl Recorder {
    /// Notes an effect that leaves no trace.
    pub fn record(&self, effect: Effect) {
        self.seen.update(|seen| seen.and(effect));
    }

    /// Notes an effect that is about to happen. An error means that it must not.
    pub fn permit(&self, effect: Effect) -> Result<()> {
        self.record(effect);
        if effect == Effect::Unknown {
            self.refuse_on_trial()?;
            UNKNOWN_EFFECTS.fetch_add(1, Ordering::SeqCst);
        }
        Ok(())
    }

    /// Ends a [trial](Recorder::trial) without a result.
    pub fn refuse_on_trial(&self) -> Result<()> {
        if !self.is_on_trial.get() {
            return Ok(());
        }
        self.record(Effect::Unknown);
        Err(Diagnostic::error("this cannot be rendered before its turn"))
    }

    /// The result of `work`, and its effects.
    pub fn watch<T>(&self, work: impl FnOnce() -> T) -> (T, Effects) {
        let earlier = self.seen.take();
        let result = work();
        let effects = self.seen.get();
        self.seen.set(earlier.and(effects));
        (result, effects)
    }

    /// Like [`Recorder::watch`], for work that may be thrown away. What could leave a trace is refused, and then there
    /// is no result.
    pub fn trial<T>(&self, work: impl FnOnce() -> T) -> Option<(T, Effects)> {
        let was_on_trial = self.is_on_trial.replace(true);
        let (result, effects) = self.watch(work);
        self.is_on_trial.set(was_on_trial);
        (!effects.has(Effect::Unknown)).then_some((result, effects))
    }
}
