//! What a struct's fields and their attributes say.

use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::{Data, DeriveInput, Error, Field, Fields, Ident, LitInt, LitStr, Result, Token, Type};

#[derive(Default)]
pub struct Columns<'a> {
    pub fields: Vec<&'a Ident>,
    pub names: Vec<String>,
    pub types: Vec<&'a Type>,
    pub digits: Vec<Option<(u8, u8)>>,
    pub event_time: Option<usize>,
    // These fields are not columns.
    pub number: Option<&'a Ident>,
    pub skipped: Vec<&'a Ident>,
}

impl<'a> Columns<'a> {
    pub fn of(input: &'a DeriveInput) -> Result<Self> {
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

    fn add(&mut self, field: &'a Field) -> Result<()> {
        let ident = field.ident.as_ref().expect("the fields are named");
        let fail = |message: &str| Err(Error::new_spanned(ident, message));
        let Attributes {
            rename,
            decimal,
            event_time,
            number,
            skip,
        } = Attributes::of(field)?;
        let is_column = rename.is_some() || decimal.is_some() || event_time;
        if (number || skip) && (is_column || number && skip) {
            return fail("`number` and `skip` each go with no other attribute");
        }
        if skip {
            self.skipped.push(ident);
            return Ok(());
        }
        if number {
            return match self.number.replace(ident) {
                Some(_) => fail("a row has only one number"),
                None => Ok(()),
            };
        }
        if event_time && self.event_time.replace(self.fields.len()).is_some() {
            return fail("a row has only one event time");
        }
        let name = rename.unwrap_or_else(|| ident.unraw().to_string());
        if self.names.contains(&name) {
            return fail(&format!("two fields are the column {name}"));
        }
        self.fields.push(ident);
        self.names.push(name);
        self.types.push(&field.ty);
        self.digits.push(decimal);
        Ok(())
    }
}

#[derive(Default)]
struct Attributes {
    rename: Option<String>,
    decimal: Option<(u8, u8)>,
    event_time: bool,
    number: bool,
    skip: bool,
}

impl Attributes {
    fn of(field: &Field) -> Result<Self> {
        let mut found = Self::default();
        let ours = field
            .attrs
            .iter()
            .filter(|each| each.path().is_ident("headwater"));
        for attribute in ours {
            attribute.parse_nested_meta(|meta| {
                match meta.path.get_ident().map(Ident::to_string).as_deref() {
                    Some("rename") => found.rename = Some(meta.value()?.parse::<LitStr>()?.value()),
                    Some("decimal") => found.decimal = Some(parse_digits(&meta)?),
                    Some("event_time") => found.event_time = true,
                    Some("number") => found.number = true,
                    Some("skip") => found.skip = true,
                    _ => {
                        let known = "expected `rename = \"name\"`, `decimal(precision, scale)`, \
                                     `event_time`, `number` or `skip`";
                        return Err(meta.error(known));
                    }
                }
                Ok(())
            })?;
        }
        Ok(found)
    }
}

fn parse_digits(meta: &ParseNestedMeta) -> Result<(u8, u8)> {
    let inside;
    syn::parenthesized!(inside in meta.input);
    let precision = inside.parse::<LitInt>()?.base10_parse()?;
    inside.parse::<Token![,]>()?;
    let scale = inside.parse::<LitInt>()?.base10_parse()?;
    if !(1..=38).contains(&precision) || scale > precision {
        return Err(meta.error("a DECIMAL needs from 1 to 38 digits, and no more after its point"));
    }
    Ok((precision, scale))
}
