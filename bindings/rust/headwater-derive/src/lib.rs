//! The derive macros of the `headwater` crate, which is where to use them from.

use proc_macro::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Error, Fields, Ident, LitStr, Result, Type};
use syn::{parse_macro_input, parse_quote};

/// Makes a column of each field. On a field, `#[headwater(rename = "name")]` names its column, and
/// `#[headwater(event_time)]` makes it the time of a tracker's inputs.
#[proc_macro_derive(ToRow, attributes(headwater))]
pub fn derive_to_row(input: TokenStream) -> TokenStream {
    to_row(&parse_macro_input!(input)).unwrap_or_else(|error| error.into_compile_error().into())
}

/// Reads each field from the column of its name, or of `#[headwater(rename = "name")]`.
#[proc_macro_derive(FromRow, attributes(headwater))]
pub fn derive_from_row(input: TokenStream) -> TokenStream {
    from_row(&parse_macro_input!(input)).unwrap_or_else(|error| error.into_compile_error().into())
}

fn to_row(input: &DeriveInput) -> Result<TokenStream> {
    let Columns {
        fields,
        names,
        types,
        event_time,
    } = Columns::of(input)?;
    let name = &input.ident;
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    let indices = 0..fields.len();
    let event_time = event_time.iter();
    Ok(quote! {
        impl #parameters ::headwater::ToRow for #name #arguments #bounds {
            const COLUMNS: &'static [(&'static str, ::headwater::Type)] =
                &[#((#names, <#types as ::headwater::ToValue>::TYPE)),*];
            #(const EVENT_TIME: ::core::option::Option<usize> =
                ::core::option::Option::Some(#event_time);)*

            #[inline]
            fn value(&self, column: usize) -> ::headwater::Value<'_> {
                match column {
                    #(#indices => ::headwater::ToValue::to_value(&self.#fields),)*
                    _ => ::headwater::Value::Null,
                }
            }
        }
    }
    .into())
}

fn from_row(input: &DeriveInput) -> Result<TokenStream> {
    let Columns { fields, names, .. } = Columns::of(input)?;
    let name = &input.ident;
    let (_, arguments, bounds) = input.generics.split_for_impl();
    // The row outlives whatever the struct borrows.
    let borrowed = input
        .generics
        .lifetimes()
        .map(|parameter| &parameter.lifetime);
    let mut generics = input.generics.clone();
    generics
        .params
        .insert(0, parse_quote!('__row: #(#borrowed)+*));
    let (parameters, _, _) = generics.split_for_impl();
    Ok(quote! {
        impl #parameters ::headwater::FromRow<'__row> for #name #arguments #bounds {
            fn from_row(row: &'__row ::headwater::Row) -> ::headwater::Result<Self> {
                ::core::result::Result::Ok(Self { #(#fields: row.get(#names)?),* })
            }
        }
    }
    .into())
}

#[derive(Default)]
struct Columns<'a> {
    fields: Vec<&'a Ident>,
    names: Vec<String>,
    types: Vec<&'a Type>,
    event_time: Option<usize>,
}

impl<'a> Columns<'a> {
    fn of(input: &'a DeriveInput) -> Result<Self> {
        let Data::Struct(syn::DataStruct {
            fields: Fields::Named(fields),
            ..
        }) = &input.data
        else {
            return Err(Error::new_spanned(
                &input.ident,
                "a row is a struct with named fields",
            ));
        };
        let mut columns = Self::default();
        for field in &fields.named {
            columns.add(field)?;
        }
        Ok(columns)
    }

    fn add(&mut self, field: &'a syn::Field) -> Result<()> {
        let ident = field.ident.as_ref().expect("the fields are named");
        let mut name = ident.unraw().to_string();
        for attribute in field
            .attrs
            .iter()
            .filter(|each| each.path().is_ident("headwater"))
        {
            attribute.parse_nested_meta(|meta| {
                if meta.path.is_ident("rename") {
                    name = meta.value()?.parse::<LitStr>()?.value();
                } else if !meta.path.is_ident("event_time") {
                    return Err(meta.error("expected `rename = \"name\"` or `event_time`"));
                } else if self.event_time.replace(self.fields.len()).is_some() {
                    return Err(meta.error("a row has only one event time"));
                }
                Ok(())
            })?;
        }
        if self.names.contains(&name) {
            return Err(Error::new_spanned(
                ident,
                format!("two fields are the column {name}"),
            ));
        }
        self.fields.push(ident);
        self.names.push(name);
        self.types.push(&field.ty);
        Ok(())
    }
}
