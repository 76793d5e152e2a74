//! One field of a `#[derive(Params)]` struct, and the code for it.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::{Attribute, Error, Expr, ExprLit, Ident, Lit, LitStr, Meta, Result, Type};

pub struct Field<'a> {
    ident: &'a Ident,
    ty: &'a Type,
    name: String,
    doc: String,
    flatten: bool,
    empty_is_none: bool,
    /// Builder calls on the `Param` that the field's type declares.
    settings: Vec<TokenStream>,
}

impl<'a> Field<'a> {
    pub fn parse(source: &'a syn::Field) -> Result<Self> {
        let ident = source.ident.as_ref().ok_or_else(|| Error::new_spanned(source, "`Params` needs named fields"))?;
        let mut field = Field {
            ident,
            ty: &source.ty,
            name: ident.unraw().to_string(),
            doc: doc_comment(&source.attrs),
            flatten: false,
            empty_is_none: false,
            settings: Vec::new(),
        };
        for attribute in source.attrs.iter().filter(|attribute| attribute.path().is_ident("param")) {
            attribute.parse_nested_meta(|meta| field.take(&meta))?;
        }
        Ok(field)
    }

    fn take(&mut self, meta: &ParseNestedMeta) -> Result<()> {
        let key = meta.path.require_ident()?;
        let argument = || meta.value()?.parse::<Expr>();
        match key.to_string().as_str() {
            "name" => self.name = meta.value()?.parse::<LitStr>()?.value(),
            "flatten" => self.flatten = true,
            "empty_is_none" => self.empty_is_none = true,
            "no_log" | "required" => self.settings.push(quote!(.#key())),
            "alias" => self.settings.push(argument().map(|alias| quote!(.with_alias(#alias)))?),
            "choices" => self.settings.push(argument().map(|choices| quote!(.with_choices(&#choices)))?),
            "default" => {
                self.settings.push(argument().map(|default| value_of(&default)).map(|v| quote!(.with_default(#v)))?)
            }
            _ => return Err(meta.error("unknown `param` attribute")),
        }
        Ok(())
    }

    /// Adds the field to `spec`.
    pub fn declaration(&self) -> TokenStream {
        let Field { ty, name, settings, .. } = self;
        if self.flatten {
            return quote!(spec.absorb(<#ty as ::churten_params::Params>::spec()););
        }
        quote!(spec.add(<#ty as ::churten_params::ParamType>::declare_field(#name) #(#settings)*);)
    }

    /// Puts the field's doc comment into `spec`.
    pub fn documentation(&self) -> TokenStream {
        let Field { ty, name, doc, .. } = self;
        if self.flatten {
            return quote!(<#ty as ::churten_params::Params>::document(spec););
        }
        quote!(spec.document::<#ty>(#name, #doc);)
    }

    /// Initialises the field from `values`.
    pub fn initialiser(&self) -> TokenStream {
        let Field { ident, ty, name, .. } = self;
        if self.flatten {
            return quote!(#ident: <#ty as ::churten_params::Params>::from_validated(values)?);
        }
        let read = if self.empty_is_none { quote!(read_field_unless_empty) } else { quote!(read_field) };
        quote!(#ident: ::churten_params::#read(values, #name)?)
    }
}

/// A literal, a constant or an array of them, as a `Value`.
pub fn value_of(expression: &Expr) -> TokenStream {
    match expression {
        Expr::Array(array) => {
            let items = array.elems.iter().map(value_of);
            quote!(::churten_params::list_value(::std::vec![#(#items),*]))
        }
        Expr::Lit(ExprLit { lit: Lit::Int(_), .. }) | Expr::Unary(_) => {
            quote!(<::churten_params::Value as ::std::convert::From<i64>>::from(#expression))
        }
        _ => quote!(::churten_params::Value::from(#expression)),
    }
}

/// The lines of a doc comment, without the space that follows `///`.
pub fn doc_comment(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value().trim().to_owned()),
            _ => None,
        },
        _ => None,
    });
    lines.collect::<Vec<_>>().join("\n")
}
