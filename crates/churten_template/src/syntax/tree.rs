//! The syntax tree, shared by the evaluator and the static checker.

use std::sync::Arc;

use churten_value::{Text, Value};

use super::{Symbol, Syntax};

/// Byte offsets into a template's own text. [`locate`](super::locate) turns them into a place in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extent {
    pub start: u32,
    pub end: u32,
}

impl Extent {
    pub(crate) fn new(start: usize, end: usize) -> Self {
        let clamp = |offset| u32::try_from(offset).unwrap_or(u32::MAX);
        Self { start: clamp(start), end: clamp(end) }
    }

    /// From the start of this extent to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A parsed template. A bare expression, such as a condition, is one [`Statement::Print`].
#[derive(Debug)]
pub struct Template {
    pub body: Vec<Statement>,
    /// Every `{% block %}`, at any depth.
    pub blocks: Vec<Arc<Block>>,
    /// The syntax after a `#jinja2:` header. Included templates are read with it too.
    pub syntax: Arc<Syntax>,
    /// The string literals that look like templates themselves.
    pub(crate) embedded: Vec<Text>,
}

impl Template {
    /// The expression, if the template is nothing but one `{{ }}`.
    pub fn as_expression(&self) -> Option<&Expr> {
        match self.body.as_slice() {
            [Statement::Print(expr)] => Some(expr),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub enum Statement {
    /// Text outside tags, after whitespace control.
    Text(Text),
    Print(Expr),
    If {
        branches: Vec<(Expr, Vec<Statement>)>,
        otherwise: Vec<Statement>,
    },
    For(Arc<For>),
    Set {
        target: Target,
        value: Expr,
    },
    /// `{% set target | filters %}…{% endset %}`
    SetBlock {
        target: Target,
        filters: Vec<Application>,
        body: Vec<Statement>,
    },
    FilterBlock {
        filters: Vec<Application>,
        body: Vec<Statement>,
    },
    With {
        bindings: Vec<(Target, Expr)>,
        body: Vec<Statement>,
    },
    Macro(Arc<Macro>),
    /// `{% call(parameters) callee(arguments) %}…{% endcall %}`; the body is the macro `caller`.
    CallBlock {
        callee: Expr,
        arguments: Arguments,
        caller: Arc<Macro>,
    },
    Block(Arc<Block>),
    Extends(Expr),
    Include {
        name: Expr,
        ignore_missing: bool,
        with_context: bool,
    },
    Import {
        name: Expr,
        alias: Symbol,
        with_context: bool,
    },
    /// `{% from name import a, b as c %}`, as pairs of the exported and the local name.
    FromImport {
        name: Expr,
        names: Vec<(Symbol, Symbol)>,
        with_context: bool,
    },
    Do(Expr),
    Break,
    Continue,
}

#[derive(Debug)]
pub struct For {
    pub target: Target,
    pub items: Expr,
    pub condition: Option<Expr>,
    pub recursive: bool,
    pub body: Vec<Statement>,
    pub otherwise: Vec<Statement>,
    /// Whether the body can see `loop`, which costs more to keep up.
    pub uses_loop: bool,
}

#[derive(Debug)]
pub struct Macro {
    pub name: Symbol,
    pub parameters: Vec<(Symbol, Option<Expr>)>,
    pub body: Vec<Statement>,
    pub uses_caller: bool,
    pub uses_varargs: bool,
    pub uses_kwargs: bool,
}

#[derive(Debug)]
pub struct Block {
    pub name: Symbol,
    pub scoped: bool,
    pub required: bool,
    pub body: Vec<Statement>,
    pub at: Extent,
}

/// The left side of an assignment.
#[derive(Debug)]
pub enum Target {
    Name(Symbol),
    /// `namespace.attribute`
    Attribute {
        namespace: Symbol,
        attribute: Symbol,
        at: Extent,
    },
    Unpack {
        targets: Vec<Target>,
        at: Extent,
    },
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub at: Extent,
}

#[derive(Debug)]
pub enum ExprKind {
    /// None, a boolean, a number or a string.
    Literal(Value),
    /// A string literal that holds template delimiters. Conditions and lookup terms still render it.
    EmbeddedTemplate(Text),
    Name(Symbol),
    List(Vec<Expr>),
    Tuple(Vec<Expr>),
    Dict(Vec<(Expr, Expr)>),
    /// `object.name`
    Attribute {
        object: Box<Expr>,
        name: Symbol,
    },
    /// `object[index]` and `object.0`
    Item {
        object: Box<Expr>,
        index: Box<Expr>,
    },
    /// `object[start:stop:step]`
    Slice {
        object: Box<Expr>,
        bounds: Box<[Option<Expr>; 3]>,
    },
    Call {
        callee: Box<Expr>,
        arguments: Box<Arguments>,
    },
    Filter {
        input: Box<Expr>,
        filter: Box<Application>,
    },
    /// `input is test`. `is not` is a [`ExprKind::Not`] around it.
    Test {
        input: Box<Expr>,
        test: Box<Application>,
    },
    Not(Box<Expr>),
    Negative(Box<Expr>),
    Positive(Box<Expr>),
    Binary {
        operator: Operator,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    /// `a ~ b ~ c`
    Concat(Vec<Expr>),
    /// `a < b <= c`
    Compare {
        first: Box<Expr>,
        rest: Vec<(Comparison, Expr)>,
    },
    /// `then if condition else otherwise`
    Conditional {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Option<Box<Expr>>,
    },
}

/// A filter or test with its arguments.
#[derive(Debug)]
pub struct Application {
    /// As written, so possibly with a collection before it.
    pub name: Symbol,
    pub name_at: Extent,
    pub arguments: Arguments,
}

#[derive(Debug, Default)]
pub struct Arguments {
    pub positional: Vec<Expr>,
    pub keywords: Vec<(Text, Expr)>,
    /// `*list`
    pub spread: Option<Expr>,
    /// `**dict`
    pub spread_keywords: Option<Expr>,
}

impl Arguments {
    pub fn iter(&self) -> impl Iterator<Item = &Expr> {
        let keywords = self.keywords.iter().map(|(_, value)| value);
        self.positional.iter().chain(keywords).chain(&self.spread).chain(&self.spread_keywords)
    }

    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// Whether `*list` or `**dict` gives arguments that are not written out.
    pub fn has_spread(&self) -> bool {
        self.spread.is_some() || self.spread_keywords.is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    Power,
}

impl Operator {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::FloorDivide => "//",
            Self::Modulo => "%",
            Self::Power => "**",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    NotIn,
}

impl Comparison {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::In => "in",
            Self::NotIn => "not in",
        }
    }
}
