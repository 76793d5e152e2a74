//! Macros and the bodies of call blocks.

use std::rc::Rc;
use std::sync::Arc;

use super::Frame;
use crate::limits::MACRO_STEPS;
use crate::syntax::{IMPLICIT, Macro};
use crate::{Args, Error, Object, Result, Templar, Val};

/// A macro with the frame that it was defined in.
pub(super) struct Closure {
    definition: Arc<Macro>,
    frame: Rc<Frame>,
}

impl Closure {
    pub fn over(frame: &Rc<Frame>, definition: &Arc<Macro>) -> Val {
        Val::object(Self { definition: definition.clone(), frame: frame.capture() })
    }

    /// A frame with the parameters set.
    fn bind(&self, args: Args<'_>) -> Result<Rc<Frame>> {
        let (parameters, frame) = (&self.definition.parameters, self.frame.inner());
        self.bind_implicit(&frame, args)?;
        let given = |index: usize| args.positional.get(index).or_else(|| args.keyword(&parameters[index].0));
        for (index, (name, _)) in parameters.iter().enumerate() {
            let missing = || Error::undefined(format!("parameter '{name}' was not provided")).into();
            frame.locals.set(*name, given(index).cloned().unwrap_or_else(missing));
        }
        for (index, (name, default)) in parameters.iter().enumerate() {
            if let Some(default) = default.as_ref().filter(|_| given(index).is_none()) {
                frame.locals.set(*name, frame.eval(default)?);
            }
        }
        Ok(frame)
    }

    /// Sets `caller`, `varargs` and `kwargs`, or refuses the arguments that would go there.
    fn bind_implicit(&self, frame: &Frame, args: Args<'_>) -> Result<()> {
        let Macro { name, parameters, uses_caller, uses_varargs, uses_kwargs, .. } = &*self.definition;
        if *uses_caller {
            let caller = args.keyword("caller").cloned();
            frame.locals.set(IMPLICIT.caller, caller.unwrap_or_else(|| Error::undefined("No caller defined").into()));
        }
        let unfilled = parameters.get(args.positional.len()..).unwrap_or_default();
        let is_taken = |keyword: &str| {
            unfilled.iter().any(|(name, _)| **name == *keyword) || (*uses_caller && keyword == "caller")
        };
        let mut left_over = args.keywords.iter().filter(|(keyword, _)| !is_taken(keyword));
        if *uses_kwargs {
            frame
                .locals
                .set(IMPLICIT.kwargs, Val::dict(left_over.map(|(keyword, val)| (keyword.into(), val.clone())))?);
        } else if let Some((keyword, _)) = left_over.next() {
            return Err(Error::new(format!("macro '{name}' takes no keyword argument '{keyword}'")));
        }
        let extra = args.positional.get(parameters.len()..).unwrap_or_default();
        if *uses_varargs {
            frame.locals.set(IMPLICIT.varargs, Val::tuple(extra.to_vec()));
        } else if !extra.is_empty() {
            return Err(Error::new(format!("macro '{name}' takes not more than {} argument(s)", parameters.len())));
        }
        Ok(())
    }
}

impl Object for Closure {
    fn type_name(&self) -> &'static str {
        "Macro"
    }

    fn attribute(self: Rc<Self>, name: &str) -> Option<Val> {
        let definition = &self.definition;
        Some(match name {
            "name" => definition.name.as_str().into(),
            "arguments" => Val::tuple(definition.parameters.iter().map(|(name, _)| name.as_str().into()).collect()),
            "catch_kwargs" => definition.uses_kwargs.into(),
            "catch_varargs" => definition.uses_varargs.into(),
            "caller" => definition.uses_caller.into(),
            _ => return None,
        })
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, templar: &Templar, args: Args<'_>) -> Result<Val> {
        templar.session().spend(MACRO_STEPS - 1);
        templar.session().nested(|| Ok(self.bind(args)?.captured(&self.definition.body)?.0))
    }

    fn repr(&self) -> Result<String> {
        Ok(format!("<Macro '{}'>", self.definition.name))
    }
}
