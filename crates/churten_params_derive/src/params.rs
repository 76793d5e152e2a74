//! The expansion of `#[derive(Params)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::{Data, DeriveInput, Error, Expr, Result};

use crate::field::{Field, doc_comment, value_of};

pub fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let Data::Struct(data) = &input.data else {
        return Err(Error::new_spanned(&input.ident, "`Params` needs a struct"));
    };
    let ty = &input.ident;
    let doc = doc_comment(&input.attrs);
    let fields = data.fields.iter().map(Field::parse).collect::<Result<Vec<_>>>()?;
    let declarations = fields.iter().map(Field::declaration);
    let documentation = fields.iter().map(Field::documentation);
    let initialisers = fields.iter().map(Field::initialiser);
    let rules = rules(input)?;
    Ok(quote! {
        #[allow(unused_mut, unused_variables)]
        impl ::churten_params::Params for #ty {
            fn spec() -> &'static ::churten_params::Spec {
                static SPEC: ::std::sync::OnceLock<::churten_params::Spec> = ::std::sync::OnceLock::new();
                SPEC.get_or_init(|| {
                    let mut spec = ::churten_params::Spec::default();
                    #(#declarations)*
                    #(spec.rules.push(#rules);)*
                    spec
                })
            }

            fn document(spec: &mut ::churten_params::Spec) {
                #(#documentation)*
                spec.doc = #doc.into();
            }

            fn from_validated(values: &::churten_params::Map) -> ::std::result::Result<Self, ::std::string::String> {
                Ok(Self { #(#initialisers,)* })
            }
        }
    })
}

fn rules(input: &DeriveInput) -> Result<Vec<TokenStream>> {
    let mut rules = Vec::new();
    for attribute in input.attrs.iter().filter(|attribute| attribute.path().is_ident("params")) {
        attribute.parse_nested_meta(|meta| {
            rules.push(rule(&meta)?);
            Ok(())
        })?;
    }
    Ok(rules)
}

/// `kind(name, name = value, ...)` as a call of the `Rule` constructor of the same name.
fn rule(meta: &ParseNestedMeta) -> Result<TokenStream> {
    let kind = meta.path.require_ident()?;
    let mut names = Vec::new();
    let mut value = None;
    meta.parse_nested_meta(|term| {
        names.push(term.path.require_ident()?.unraw().to_string());
        if term.input.peek(syn::Token![=]) {
            value = Some(value_of(&term.value()?.parse::<Expr>()?));
        }
        Ok(())
    })?;
    let value = value.iter();
    Ok(quote!(::churten_params::Rule::#kind(#(#value,)* &[#(#names),*])))
}
