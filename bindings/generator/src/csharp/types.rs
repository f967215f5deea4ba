//! How each of uniffi's types is named in C#, and how its values cross.

use anyhow::{Result, bail};
use uniffi_bindgen::interface::{ObjectImpl, Type};

/// The C# for one type. In an expression, `$` stands for the value.
pub(super) struct Form {
    pub name: String,
    /// Its type in a P/Invoke signature.
    pub raw: &'static str,
    pub lower: String,
    pub lift: String,
    /// From the `Reader` named `r`.
    pub read: String,
    /// To the `Writer` named `w`.
    pub write: String,
}

impl Form {
    pub(super) fn of(ty: &Type) -> Result<Self> {
        Self::at_depth(ty, 0)
    }

    /// `depth` keeps the parameters of nested lambdas apart.
    fn at_depth(ty: &Type, depth: usize) -> Result<Self> {
        let item = format!("item{depth}");
        Ok(match ty {
            Type::Int32 => Self::direct("int", "Int", "int", "$", "$"),
            Type::Int64 => Self::direct("long", "Long", "long", "$", "$"),
            Type::Float64 => Self::direct("double", "Double", "double", "$", "$"),
            Type::Boolean => Self::direct("bool", "Bool", "sbyte", "(sbyte)($ ? 1 : 0)", "$ != 0"),
            Type::String => {
                Self::direct("string", "Text", "RustBuffer", "RustBuffer.Of($)", "$.IntoText()")
            }
            Type::Custom { name, .. } if name == "JsonText" => {
                Self::direct("byte[]", "Bytes", "RustBuffer", "RustBuffer.Of($)", "$.IntoBytes()")
            }
            Type::Object { name, imp: ObjectImpl::Struct, .. } => Self {
                read: format!("new {name}(r.Long())"),
                write: "w.Long($.Share())".into(),
                ..Self::direct(name, "", "long", "$.Share()", &format!("new {name}($)"))
            },
            Type::Record { name, .. } => {
                Self::buffered(name.clone(), format!("{name}.Read(r)"), "$.Write(w)".into())
            }
            Type::Optional { inner_type } if !matches!(**inner_type, Type::Optional { .. }) => {
                let Self { name, read, write, .. } = Self::at_depth(inner_type, depth + 1)?;
                let write =
                    format!("w.Optional($, ({name} {item}) => {})", write.replace('$', &item));
                Self::buffered(
                    format!("{name}?"),
                    format!("(r.Bool() ? {read} : default({name}?))"),
                    write,
                )
            }
            Type::Sequence { inner_type } => {
                let Self { name, read, write, .. } = Self::at_depth(inner_type, depth + 1)?;
                let write = format!("w.Sequence($, {item} => {})", write.replace('$', &item));
                Self::buffered(
                    format!("{name}[]"),
                    format!("r.Sequence(static r => {read})"),
                    write,
                )
            }
            other => bail!(
                "the type {other:?} is not supported; use bool, i32, i64, f64, String, JsonText, \
                 a record or an object, or an Option or Vec of those"
            ),
        })
    }

    /// A type that is passed as itself, and that `Reader` and `Writer` have a `method` for.
    fn direct(name: &str, method: &str, raw: &'static str, lower: &str, lift: &str) -> Self {
        let read = format!("r.{method}()");
        let write = format!("w.{method}($)");
        Self { name: name.into(), raw, lower: lower.into(), lift: lift.into(), read, write }
    }

    /// A type that is passed as its serialized form.
    fn buffered(name: String, read: String, write: String) -> Self {
        let lower = format!("Writer.Lower(w => {write})");
        let lift = format!("$.Into(static r => {read})");
        Self { name, raw: "RustBuffer", lower, lift, read, write }
    }
}
