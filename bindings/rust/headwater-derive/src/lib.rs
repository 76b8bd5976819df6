//! The derive macros of the `headwater` crate, which is where to use them from.

mod columns;

use proc_macro::TokenStream;
use quote::quote;
use syn::{DeriveInput, Result, parse_macro_input, parse_quote};

use columns::Columns;

/// Makes a column of each field. A field may have `#[headwater(...)]` with:
///
/// - `rename = "name"`, which names its column;
/// - `decimal(10, 2)`, which makes text such as `-12.50` a `DECIMAL(10, 2)`;
/// - `event_time`, which makes it the time of a tracker's inputs;
/// - `number`, which makes a `u64` the row's number, such as Kafka's offset, and no column;
/// - `skip`, which leaves it out.
#[proc_macro_derive(ToRow, attributes(headwater))]
pub fn derive_to_row(input: TokenStream) -> TokenStream {
    to_row(&parse_macro_input!(input)).unwrap_or_else(|error| error.into_compile_error().into())
}

/// Reads each field from the column of its name, or of `#[headwater(rename = "name")]`. A field
/// marked `number` gets the row's number, and one marked `skip` its default.
#[proc_macro_derive(FromRow, attributes(headwater))]
pub fn derive_from_row(input: TokenStream) -> TokenStream {
    from_row(&parse_macro_input!(input)).unwrap_or_else(|error| error.into_compile_error().into())
}

fn to_row(input: &DeriveInput) -> Result<TokenStream> {
    let Columns {
        fields,
        names,
        types,
        digits,
        event_time,
        number,
        ..
    } = Columns::of(input)?;
    let name = &input.ident;
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    let indices = 0..fields.len();
    let (mut kinds, mut values, mut decimals) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (field, rust)) in fields.iter().zip(types).enumerate() {
        let kind = quote!(<#rust as ::headwater::ToValue>::TYPE);
        let value = quote!(::headwater::ToValue::to_value(&self.#field));
        let Some((precision, scale)) = digits[index] else {
            kinds.push(kind);
            values.push(value);
            continue;
        };
        let misuse = format!("{field} is marked `decimal`, so it must hold text");
        kinds.push(quote!(match #kind {
            ::headwater::Type::Text | ::headwater::Type::Decimal => ::headwater::Type::Decimal,
            _ => ::core::panic!(#misuse),
        }));
        values.push(quote!(match #value {
            ::headwater::Value::Text(digits) => ::headwater::Value::Decimal(digits),
            other => other,
        }));
        decimals.push(quote!((#index, #precision, #scale)));
    }
    let (event_time, number) = (event_time.iter(), number.iter());
    Ok(quote! {
        impl #parameters ::headwater::ToRow for #name #arguments #bounds {
            const COLUMNS: &'static [(&'static str, ::headwater::Type)] =
                &[#((#names, #kinds)),*];
            const DIGITS: &'static [(usize, u8, u8)] = &[#(#decimals),*];
            #(const EVENT_TIME: ::core::option::Option<usize> =
                ::core::option::Option::Some(#event_time);)*

            #[inline]
            fn value(&self, column: usize) -> ::headwater::Value<'_> {
                match column {
                    #(#indices => #values,)*
                    _ => ::headwater::Value::Null,
                }
            }

            #(#[inline]
            fn row_number(&self) -> ::core::option::Option<u64> {
                ::core::option::Option::Some(self.#number)
            })*
        }
    }
    .into())
}

fn from_row(input: &DeriveInput) -> Result<TokenStream> {
    let Columns {
        fields,
        names,
        number,
        skipped,
        ..
    } = Columns::of(input)?;
    let number = number.iter();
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
                ::core::result::Result::Ok(Self {
                    #(#fields: row.get(#names)?,)*
                    #(#number: row.id().number(),)*
                    #(#skipped: ::core::default::Default::default(),)*
                })
            }
        }
    }
    .into())
}
