//! Going through a tree without minding what each node means.

use super::{Application, Expr, ExprKind, Macro, Statement};

impl Statement {
    /// The expressions in the statement's own tags.
    pub fn expressions(&self) -> Vec<&Expr> {
        fn of_filters(filters: &[Application]) -> Vec<&Expr> {
            filters.iter().flat_map(|filter| filter.arguments.iter()).collect()
        }
        fn defaults(definition: &Macro) -> impl Iterator<Item = &Expr> {
            definition.parameters.iter().flat_map(|(_, default)| default)
        }
        match self {
            Self::Text(_) | Self::Block(_) | Self::Break | Self::Continue => Vec::new(),
            Self::Print(expr) | Self::Do(expr) | Self::Extends(expr) | Self::Set { value: expr, .. } => vec![expr],
            Self::Include { name, .. } | Self::Import { name, .. } | Self::FromImport { name, .. } => vec![name],
            Self::If { branches, .. } => branches.iter().map(|(condition, _)| condition).collect(),
            Self::For(definition) => [&definition.items].into_iter().chain(&definition.condition).collect(),
            Self::SetBlock { filters, .. } | Self::FilterBlock { filters, .. } => of_filters(filters),
            Self::With { bindings, .. } => bindings.iter().map(|(_, value)| value).collect(),
            Self::Macro(definition) => defaults(definition).collect(),
            Self::CallBlock { callee, arguments, caller } => {
                defaults(caller).chain([callee]).chain(arguments.iter()).collect()
            }
        }
    }

    /// The statements between its tags.
    pub fn bodies(&self) -> Vec<&[Statement]> {
        match self {
            Self::If { branches, otherwise } => {
                branches.iter().map(|(_, body)| body).chain([otherwise]).map(Vec::as_slice).collect()
            }
            Self::For(definition) => vec![&definition.body, &definition.otherwise],
            Self::SetBlock { body, .. } | Self::FilterBlock { body, .. } | Self::With { body, .. } => vec![body],
            Self::Macro(definition) | Self::CallBlock { caller: definition, .. } => vec![&definition.body],
            Self::Block(block) => vec![&block.body],
            _ => Vec::new(),
        }
    }
}

impl Expr {
    /// The first thing that `find` gives for this expression or one within it, from the outside in.
    pub fn find_map<'a, T>(&'a self, find: &impl Fn(&'a Expr) -> Option<T>) -> Option<T> {
        let mut found = find(self);
        self.for_each_child(|child| found = found.take().or_else(|| child.find_map(find)));
        found
    }

    /// Whether `test` holds for this expression or one within it.
    pub fn any(&self, test: impl Fn(&Expr) -> bool) -> bool {
        self.find_map(&|expr| test(expr).then_some(())).is_some()
    }

    /// This expression and all within it, from the outside in.
    pub fn descendants(&self) -> Vec<&Expr> {
        let (mut all, mut next) = (vec![self], 0);
        while let Some(expr) = all.get(next).copied() {
            expr.for_each_child(|child| all.push(child));
            next += 1;
        }
        all
    }

    /// Calls `visit` on each direct subexpression, in the order of the text.
    pub fn for_each_child<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        match &self.kind {
            ExprKind::Literal(_) | ExprKind::EmbeddedTemplate(_) | ExprKind::Name(_) => {}
            ExprKind::List(items) | ExprKind::Tuple(items) | ExprKind::Concat(items) => {
                items.iter().for_each(visit);
            }
            ExprKind::Dict(pairs) => pairs.iter().flat_map(|(k, v)| [k, v]).for_each(visit),
            ExprKind::Attribute { object: only, .. }
            | ExprKind::Not(only)
            | ExprKind::Negative(only)
            | ExprKind::Positive(only) => visit(only),
            ExprKind::Item { object: left, index: right }
            | ExprKind::Binary { left, right, .. }
            | ExprKind::And(left, right)
            | ExprKind::Or(left, right) => {
                visit(left);
                visit(right);
            }
            ExprKind::Slice { object, bounds } => {
                visit(object);
                bounds.iter().flatten().for_each(visit);
            }
            ExprKind::Call { callee, arguments } => {
                visit(callee);
                arguments.iter().for_each(visit);
            }
            ExprKind::Filter { input, filter: applied } | ExprKind::Test { input, test: applied } => {
                visit(input);
                applied.arguments.iter().for_each(visit);
            }
            ExprKind::Compare { first, rest } => {
                visit(first);
                rest.iter().for_each(|(_, operand)| visit(operand));
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                visit(then);
                visit(condition);
                otherwise.iter().for_each(|otherwise| visit(otherwise));
            }
        }
    }
}
