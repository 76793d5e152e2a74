//! Filters, tests and methods as plain typed functions.
//!
//! ```text
//! fn center(value: Stringified, width: i64) -> Result<String> { … }
//!
//! Function::new("center(value, width=80)", "Centre text in a field of the given width.", center)
//! ```
//!
//! The declaration names the parameters as Python would; the Rust types convert the arguments and become the
//! [`Signature`]. A function that needs variables or other filters takes a `&Templar` first.

mod argument;
mod body;
mod signature;

use std::sync::OnceLock;

use churten_value::{Text, Type};

pub use argument::{Argument, Items, Keywords, Rest, Stringified, Typed};
use body::{Binder, Body};
pub use signature::{Parameter, ParameterKind, Signature};

use crate::{Effect, Result, Templar, Val};

/// Those of the parameters and of the result.
type DeclaredTypes = (Vec<(Type, bool)>, Type);

/// The arguments of a call. A filter's or test's input is the first positional one.
#[derive(Clone, Copy, Default)]
pub struct Args<'a> {
    pub positional: &'a [Val],
    pub keywords: &'a [(Text, Val)],
}

impl<'a> Args<'a> {
    pub fn new(positional: &'a [Val]) -> Self {
        Self { positional, keywords: &[] }
    }

    pub fn keyword(&self, name: &str) -> Option<&'a Val> {
        self.keywords.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    /// Fails on the first undefined argument.
    pub(crate) fn check(&self) -> Result<()> {
        let keywords = self.keywords.iter().map(|(_, value)| value);
        self.positional.iter().chain(keywords).try_for_each(|val| val.check().map(drop))
    }
}

/// Which argument after the input names another function that a filter calls, as in `map('upper')`.
#[derive(Clone, Copy)]
pub enum Applies {
    Filter(usize),
    Test(usize),
}

type Erased = Box<dyn Fn(&Templar, &mut Binder<'_>) -> Result<Val> + Send + Sync>;

/// A native filter, test or method. Making one is cheap; its declaration is read when it is first used.
pub struct Function {
    name: &'static str,
    declaration: &'static str,
    doc: &'static str,
    aliases: &'static [&'static str],
    body: Erased,
    types: fn() -> DeclaredTypes,
    input: Option<fn() -> Type>,
    result: Option<fn(&[Type]) -> Type>,
    accepts_undefined: bool,
    effect: Option<Effect>,
    applies: Option<Applies>,
    signature: OnceLock<Signature>,
}

impl Function {
    /// `declaration` is like `name(value, width=80, *rest, only_by_keyword=false, **keywords)`. A parameter with an
    /// `Option` type needs no default; `*rest` is a [`Rest`] and `**keywords` a [`Keywords`].
    pub fn new<Shape, F: Body<Shape>>(declaration: &'static str, doc: &'static str, body: F) -> Self {
        Self {
            name: declaration.split_once('(').map_or(declaration, |(name, _)| name),
            declaration,
            doc,
            aliases: &[],
            body: Box::new(move |templar, binder| body.invoke(templar, binder)),
            types: F::types,
            input: None,
            result: None,
            accepts_undefined: false,
            effect: None,
            applies: None,
            signature: OnceLock::new(),
        }
    }

    /// Other names for it.
    pub fn alias(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    /// Undefined and failed arguments reach the function as [`Val::Fault`], instead of being its result.
    pub fn accepting_undefined(self) -> Self {
        Self { accepts_undefined: true, ..self }
    }

    /// For a function whose result depends on more than its arguments.
    pub fn with_effect(self, effect: Effect) -> Self {
        Self { effect: Some(effect), ..self }
    }

    pub fn applying(self, applies: Applies) -> Self {
        Self { applies: Some(applies), ..self }
    }

    /// The type of the input for `check`, where the Rust type says too little.
    pub fn input(self, input: fn() -> Type) -> Self {
        Self { input: Some(input), ..self }
    }

    /// The type of the result for `check`, from those of the positional arguments, which may be missing.
    pub fn returns(self, result: fn(&[Type]) -> Type) -> Self {
        Self { result: Some(result), ..self }
    }

    pub fn name(&self) -> &'static str {
        self.name
    }

    pub fn aliases(&self) -> &'static [&'static str] {
        self.aliases
    }

    pub fn declaration(&self) -> &'static str {
        self.declaration
    }

    pub fn doc(&self) -> &'static str {
        self.doc
    }

    pub fn effect(&self) -> Option<Effect> {
        self.effect
    }

    pub fn applies(&self) -> Option<Applies> {
        self.applies
    }

    pub fn accepts_undefined(&self) -> bool {
        self.accepts_undefined
    }

    /// # Panics
    /// If the declaration does not fit the Rust function. A test that asks each function for it finds that.
    pub fn signature(&self) -> &Signature {
        self.signature.get_or_init(|| {
            let (parameters, result) = (self.types)();
            let mut signature = Signature::read(self.declaration, parameters, result);
            if let Some((input, first)) = self.input.zip(signature.parameters.first_mut()) {
                first.accepts = input();
            }
            signature.result = self.result.map_or(signature.result, |result| result(&[]));
            signature
        })
    }

    /// The type of the result for positional arguments of these types.
    pub fn result_type(&self, arguments: &[Type]) -> Type {
        self.result.map_or_else(|| self.signature().result.clone(), |result| result(arguments))
    }

    pub fn call(&self, templar: &Templar, args: Args<'_>) -> Result<Val> {
        if !self.accepts_undefined {
            args.check()?;
        }
        if let Some(effect) = self.effect {
            templar.effects().permit(effect)?;
        }
        (self.body)(templar, &mut Binder::new(self, args)?)
    }
}
