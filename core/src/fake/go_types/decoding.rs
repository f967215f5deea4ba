//! What becomes of JSON that is read into a Go type and written out again.
//!
//! <https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/runtime/serializer/json/json.go>

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value, json};

use super::{Definition, GoType, quantities};
use crate::fake::schema::Problem;

#[derive(Default)]
pub(in crate::fake) struct Decoder {
    /// The paths of the unknown fields that it dropped.
    pub unknown: Vec<String>,
    /// An apply or a strategic patch is converted and not parsed, which overflows in silence.
    /// <https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/runtime/converter.go>
    pub wraps_integers: bool,
}

impl Decoder {
    /// A problem names the type that the field should have, and never its value.
    pub(in crate::fake) fn decode(&mut self, value: &mut Value, of: GoType) -> Result<(), Problem> {
        let wrong = |expected: &str| (String::new(), format!("must be {expected}"));
        if let Some(item) = of.name.strip_prefix("[]").map(GoType::named) {
            let items =
                or_zero(value, || json!([])).as_array_mut().ok_or_else(|| wrong("a list"))?;
            let mut items = items.iter_mut().enumerate();
            items.try_for_each(|(at, it)| self.decode_inner(it, item, || format!("[{at}]")))
        } else if let Some(inner) = of.name.strip_prefix("{}") {
            // The server rounds a list of resources up to thousandths.
            let inner = GoType::named(if inner == "Quantity" { "MilliQuantity" } else { inner });
            let map = or_zero(value, || json!({})).as_object_mut().ok_or_else(|| wrong("a map"))?;
            map.iter_mut().try_for_each(|(key, it)| self.decode_inner(it, inner, || key.clone()))
        } else if let Some(inner) = of.name.strip_prefix('?') {
            // Such a type decodes itself, and tells of no unknown field.
            let decode = |it| Self::default().decode(it, GoType::named(inner));
            Some(value).filter(|it| it.is_object()).map_or(Ok(()), decode)
        } else if let Some(definition) = of.definition() {
            let members = or_zero(value, || json!({})).as_object_mut();
            self.decode_struct(members.ok_or_else(|| wrong("an object"))?, definition)
        } else {
            self.decode_scalar(value, of.name).map_err(wrong)
        }
    }

    /// Paths are put together on the way out, so that a good body pays nothing for them.
    pub(in crate::fake) fn decode_inner(
        &mut self,
        value: &mut Value,
        of: GoType,
        step: impl Fn() -> String,
    ) -> Result<(), Problem> {
        let under = |path: &str| {
            let dot = if path.is_empty() || path.starts_with('[') { "" } else { "." };
            format!("{}{dot}{path}", step())
        };
        let earlier = self.unknown.len();
        self.decode(value, of).map_err(|(path, problem)| (under(&path), problem))?;
        self.unknown[earlier..].iter_mut().for_each(|path| *path = under(path));
        Ok(())
    }

    fn decode_struct(
        &mut self,
        members: &mut Map<String, Value>,
        definition: &'static Definition,
    ) -> Result<(), Problem> {
        for (key, mut value) in std::mem::take(members) {
            let Some(field) = definition.fields.get(key.as_str()) else {
                self.unknown.push(key);
                continue;
            };
            if !value.is_null() {
                self.decode_inner(&mut value, GoType::named(field.type_name), || key.clone())?;
            }
            let is_empty = match &value {
                Value::Null => true,
                _ if field.keeps_zero || field.type_name.starts_with('?') => false,
                _ if ["any", "IntOrString"].contains(&field.type_name) => false,
                Value::Array(items) => items.is_empty(),
                Value::Object(map) => map.is_empty() && field.type_name.starts_with("{}"),
                scalar => is_zero(scalar),
            };
            if !is_empty {
                members.insert(key, value);
            }
        }
        for (key, field) in &definition.fields {
            let default = field.default.as_ref().filter(|it| !is_zero(it));
            if let Some(shown) = default.or(field.absent.as_ref())
                && !members.contains_key(*key)
            {
                let of = GoType::named(field.type_name);
                let shown = if shown.is_object() { of.complete(json!({})) } else { shown.clone() };
                members.insert((*key).to_owned(), shown);
            }
        }
        Ok(())
    }

    fn decode_scalar(&self, value: &mut Value, name: &str) -> Result<(), &'static str> {
        let require = |holds: bool, expected| if holds { Ok(()) } else { Err(expected) };
        let is_int32 = |it: &Value| it.as_i64().is_some_and(|it| i32::try_from(it).is_ok());
        match name {
            "string" => require(or_zero(value, || "".into()).is_string(), "a string")?,
            "bool" => require(or_zero(value, || false.into()).is_boolean(), "true or false")?,
            "int32" => {
                if let Some(number) = value.as_i64().filter(|_| self.wraps_integers) {
                    *value = (number as i32).into();
                }
                require(is_int32(or_zero(value, || 0.into())), "an int32, with no decimal point")?;
            }
            "int64" => {
                require(or_zero(value, || 0.into()).is_i64(), "an int64, with no decimal point")?;
            }
            "IntOrString" => require(value.is_string() || is_int32(value), "an int32 or a string")?,
            "bytes" => *value = base64(or_zero(value, || "".into())).ok_or("base64 data")?.into(),
            "Time" => *value = time(value, false).ok_or("a time such as 2006-01-02T15:04:05Z")?,
            "MicroTime" => {
                *value = time(value, true).ok_or("a time such as 2006-01-02T15:04:05.000000Z")?;
            }
            "Quantity" | "MilliQuantity" => {
                let written = or_zero(value, || 0.into());
                let written = written.as_str().map_or_else(|| written.to_string(), String::from);
                let finest = if name == "Quantity" { -9 } else { -3 };
                let canonical = quantities::canonical(written.trim(), finest);
                *value = canonical.ok_or("a quantity such as 500m or 1Gi")?.into();
            }
            _ => {
                require(name != "float" || value.is_number(), "a number")?;
                make_whole(value);
            }
        }
        Ok(())
    }
}

fn is_zero(value: &Value) -> bool {
    *value == "" || *value == 0 || *value == false
}

/// Go reads a null in a list or a map as the zero of its type.
fn or_zero(value: &mut Value, zero: impl FnOnce() -> Value) -> &mut Value {
    if value.is_null() {
        *value = zero();
    }
    value
}

/// Go skips line breaks, which `base64` on a command line puts in, and takes a list of bytes too.
fn base64(value: &Value) -> Option<String> {
    use base64::engine::{GeneralPurpose, general_purpose::PAD};
    const LENIENT: GeneralPurpose =
        GeneralPurpose::new(&base64::alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));
    let bytes: Vec<u8> = match value {
        Value::String(text) => LENIENT.decode(text.replace(['\r', '\n'], "")).ok()?,
        other => serde_json::from_value(other.clone()).ok()?,
    };
    Some(BASE64_STANDARD.encode(bytes))
}

/// In UTC. A `Time` drops any fraction of a second, and a `MicroTime` must have six digits of it.
/// <https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/apis/meta/v1/micro_time.go>
fn time(value: &Value, has_micros: bool) -> Option<Value> {
    let (clock, rest) = value.as_str()?.split_at_checked(19)?;
    let (fraction, zone) = rest.split_at(rest.find(['Z', '+', '-'])?);
    let shape = |text: &str| text.replace(|it: char| it.is_ascii_digit(), "0").replace(',', ".");
    let digits = shape(fraction);
    let is_fraction = digits.strip_prefix(".0").is_some_and(|it| it.bytes().all(|it| it == b'0'));
    let fits = shape(clock) == "0000-00-00T00:00:00"
        && !clock.ends_with("60")
        && ["Z", "+00:00", "-00:00"].contains(&shape(zone).as_str())
        && if has_micros { digits == ".000000" } else { is_fraction || digits.is_empty() };
    let instant: jiff::Timestamp = fits.then(|| format!("{clock}{zone}"))?.parse().ok()?;
    let micros = if has_micros { fraction.replace(',', ".") } else { String::new() };
    let written = format!("{}{micros}Z", instant.strftime("%Y-%m-%dT%H:%M:%S"));
    let is_zero = ["0001-01-01T00:00:00Z", "0001-01-01T00:00:00.000000Z"].contains(&&*written);
    Some(if is_zero { Value::Null } else { written.into() })
}

/// Turns each `1.0` into `1`, as Go does to what it has read as YAML or without a type.
pub(in crate::fake) fn make_whole(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_whole),
        Value::Object(members) => members.values_mut().for_each(make_whole),
        Value::Number(number) if number.is_f64() => {
            let is_whole = |it: &f64| it.fract() == 0.0 && it.abs() < i64::MAX as f64;
            if let Some(whole) = number.as_f64().filter(is_whole) {
                *value = (whole as i64).into();
            }
        }
        _ => {}
    }
}
