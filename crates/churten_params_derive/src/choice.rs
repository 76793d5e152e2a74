//! The expansion of `#[derive(Choice)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Error, LitStr, Result, Variant};

pub fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let Data::Enum(data) = &input.data else {
        return Err(Error::new_spanned(&input.ident, "`Choice` needs an enum"));
    };
    let ty = &input.ident;
    let variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    let names = data.variants.iter().map(name_of).collect::<Result<Vec<_>>>()?;
    Ok(quote! {
        impl #ty {
            /// The choice as a playbook spells it.
            #[allow(dead_code)]
            pub fn as_str(&self) -> &'static str {
                match self { #(Self::#variants => #names,)* }
            }
        }

        impl ::std::fmt::Display for #ty {
            fn fmt(&self, formatter: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                formatter.write_str(self.as_str())
            }
        }

        impl ::churten_params::ParamType for #ty {
            fn declare(name: &str) -> ::churten_params::Param {
                ::churten_params::Param::new(name, ::churten_params::Kind::Str).with_choices(&[#(#names),*])
            }

            fn read(value: &::churten_params::Value) -> ::std::result::Result<Self, ::std::string::String> {
                match <::std::string::String as ::churten_params::ParamType>::read(value)?.as_str() {
                    #(#names => Ok(Self::#variants),)*
                    other => Err(::std::format!("'{other}' is not one of the choices")),
                }
            }
        }
    })
}

fn name_of(variant: &Variant) -> Result<String> {
    let mut name = snake_case(&variant.ident.to_string());
    for attribute in variant.attrs.iter().filter(|attribute| attribute.path().is_ident("choice")) {
        attribute.parse_nested_meta(|meta| {
            if !meta.path.is_ident("name") {
                return Err(meta.error("expected `name = \"...\"`"));
            }
            name = meta.value()?.parse::<LitStr>()?.value();
            Ok(())
        })?;
    }
    Ok(name)
}

fn snake_case(camel: &str) -> String {
    let mut snake = String::new();
    for letter in camel.chars() {
        if letter.is_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}
