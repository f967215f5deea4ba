//! Reads the calls that bindings make, from `core/src/host/api`.

use anyhow::{Context, Result, bail};
use syn::{FnArg, ImplItem, ImplItemFn, Item, Pat, ReturnType, Visibility};

use super::syntax::{doc_of, setting, spell};

/// Each plain type's names in Rust, and its name in Python, TypeScript, Kotlin and C#.
const PLAIN: &[(&[&str], [&str; 4])] = &[
    (&["()"], ["None", "void", "Unit", "object?"]),
    (&["bool"], ["bool", "boolean", "Boolean", "bool"]),
    (&["i32", "u32", "usize"], ["int", "number", "Int", "int"]),
    (&["i64", "u64"], ["int", "number", "Long", "long"]),
    (&["f64", "Duration", "Timeout"], ["Seconds", "number", "Double", "double"]),
    (&["str", "String", "Body", "Patch", "Target"], ["str", "string", "String", "string"]),
    (&["EventLevel"], ["str", "string", "String", "string"]),
    (&["Scalar"], ["object", "string", "String", "string"]),
    (&["Options", "Fault"], ["Mapping[str, object]", "string", "String", "string"]),
    (&["Bytes"], ["bytes", "Uint8Array", "ByteArray", "byte[]"]),
    (&["Command"], ["Sequence[str]", "readonly string[]", "List<String>", "string[]"]),
    (&["Input"], ["str | bytes", "string | Uint8Array", "ByteArray", "byte[]"]),
    (&["Object", "Shown"], ["Object", "Row", "NativeRow", "NativeRow"]),
    (&["Event"], ["RawEvent", "EventFields", "NativeEvent", "NativeEvent"]),
    (&["Value"], ["T_co", "T", "Any?", "object?"]),
];

#[derive(Clone, Copy)]
pub enum Language {
    Python,
    TypeScript,
    Kotlin,
    CSharp,
}

#[derive(Clone)]
pub enum Type {
    /// By its name in Rust, with its names in the other languages.
    Plain(String, [&'static str; 4]),
    Optional(Box<Type>),
    List(Box<Type>),
    Pending(Box<Type>),
    Handle(String),
    Record(String),
}

pub struct Handle {
    pub name: String,
    pub calls: Vec<Call>,
}

pub struct Record {
    pub name: String,
    pub fields: Vec<(String, Type)>,
}

pub struct Call {
    /// What the core dispatches by.
    pub method: String,
    /// What users call, if it is public. Several forms may share it.
    pub public_name: Option<String>,
    pub doc: String,
    pub parameters: Vec<(String, Type)>,
    /// What it gives in the end.
    pub answer: Type,
    pub is_async: bool,
    pub can_fail: bool,
}

pub fn read(sources: &[&str]) -> Result<(Vec<Handle>, Vec<Record>)> {
    let files = sources.iter().map(|it| syn::parse_file(it)).collect::<Result<Vec<_>, _>>()?;
    let items: Vec<_> = files.iter().flat_map(|it| &it.items).collect();
    let structs = items.iter().filter_map(|it| match it {
        Item::Struct(it) if !matches!(it.vis, Visibility::Inherited) => Some(it),
        _ => None,
    });
    let (records, handles): (Vec<_>, Vec<_>) =
        structs.partition(|it| !it.fields.is_empty() && it.fields.iter().all(|it| is_pub(&it.vis)));
    let declared = |name: &str| {
        let handle = handles.iter().any(|it| it.ident == name).then(|| Type::Handle(name.into()));
        handle.or(records.iter().any(|it| it.ident == name).then(|| Type::Record(name.into())))
    };
    let type_of = |it: &syn::Type| Type::parse(&spell(it)?, &declared);

    let record = |it: &&syn::ItemStruct| {
        let field = |it: &syn::Field| {
            Ok((it.ident.as_ref().context("a field has no name")?.to_string(), type_of(&it.ty)?))
        };
        let fields = it.fields.iter().map(field).collect::<Result<_>>()?;
        Ok(Record { name: it.ident.to_string(), fields })
    };
    let handle = |it: &&syn::ItemStruct| {
        let name = it.ident.to_string();
        let members = items.iter().flat_map(|it| match it {
            Item::Impl(it) if spell(&it.self_ty).is_ok_and(|it| it == name) => &it.items[..],
            _ => &[],
        });
        let calls = members.filter_map(|it| match it {
            ImplItem::Fn(it) if is_pub(&it.vis) => {
                Some(Call::parse(&name, it, &type_of).context(format!("{name}::{}", it.sig.ident)))
            }
            _ => None,
        });
        Ok(Handle { calls: calls.collect::<Result<_>>()?, name })
    };
    let all_handles = handles.iter().map(handle).collect::<Result<_>>()?;
    Ok((all_handles, records.iter().map(record).collect::<Result<_>>()?))
}

fn is_pub(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

impl Type {
    fn parse(name: &str, declared: &impl Fn(&str) -> Option<Self>) -> Result<Self> {
        if let Some((outer, inner)) = name.strip_suffix('>').and_then(|it| it.split_once('<')) {
            let inner = Self::parse(inner, declared)?;
            return Ok(match outer {
                "Arc" | "Result" => inner,
                "Option" => Self::Optional(inner.into()),
                "Vec" => Self::List(inner.into()),
                "Pending" => Self::Pending(inner.into()),
                _ => bail!("no binding has the type {name}"),
            });
        }
        let listed = if name.ends_with("Options") { "Options" } else { name };
        let plain = PLAIN.iter().find(|(names, _)| names.contains(&listed));
        let plain = plain.map(|(_, names)| Self::Plain(name.into(), *names));
        plain.or_else(|| declared(name)).with_context(|| format!("no binding has the type {name}"))
    }

    /// Its name in Rust, unless it holds another type.
    pub fn name(&self) -> &str {
        match self {
            Self::Plain(name, _) | Self::Handle(name) | Self::Record(name) => name,
            _ => "",
        }
    }

    /// Whether a public method takes it by name, and may go without.
    pub fn is_optional_text(&self) -> bool {
        matches!(self, Self::Optional(it) if it.name() == "String")
    }

    pub fn spell(&self, language: Language) -> String {
        let around = |forms: [&str; 4], inner: &str| forms[language as usize].replace('$', inner);
        match self {
            Self::Plain(_, names) => names[language as usize].into(),
            Self::Handle(name) | Self::Record(name) => {
                around(["$", "$", "Native$", "Native$"], name)
            }
            Self::Optional(it) => around(["$ | None", "Maybe<$>", "$?", "$?"], &it.spell(language)),
            Self::List(it) if it.name() == "Value" => {
                around(["Sequence[$]", "$[]", "List<$>", "$[]"], &it.spell(language))
            }
            Self::List(it) => {
                around(["builtins.list[$]", "$[]", "List<$>", "$[]"], &it.spell(language))
            }
            Self::Pending(it) => around(
                ["Operation[$]", "Operation<$>", "Pending<$>", "Pending<$>"],
                &it.spell(language),
            ),
        }
    }
}

impl Call {
    fn parse(
        handle: &str,
        item: &ImplItemFn,
        type_of: &impl Fn(&syn::Type) -> Result<Type>,
    ) -> Result<Self> {
        let mut parameters = Vec::new();
        for input in &item.sig.inputs {
            let FnArg::Typed(input) = input else { continue };
            let Pat::Ident(name) = &*input.pat else { bail!("a parameter must be a name") };
            parameters
                .push((syn::ext::IdentExt::unraw(&name.ident).to_string(), type_of(&input.ty)?));
        }
        let returned = match &item.sig.output {
            ReturnType::Type(_, it) => (**it).clone(),
            ReturnType::Default => syn::parse_quote!(()),
        };
        let method = item.sig.ident.to_string();
        let is_async = item.sig.asyncness.is_some();
        let is_public = is_async
            && matches!(handle, "Context" | "Resource")
            && setting(&item.attrs, "doc", "hidden").is_none();
        let name = setting(&item.attrs, "doc", "alias").unwrap_or_else(|| method.clone());
        Ok(Self {
            method,
            public_name: is_public.then_some(name),
            doc: doc_of(&item.attrs),
            parameters,
            answer: type_of(&returned)?,
            is_async,
            can_fail: spell(&returned)?.starts_with("Result<"),
        })
    }

    /// What it gives at once.
    pub fn returned(&self) -> Type {
        if self.is_async { Type::Pending(self.answer.clone().into()) } else { self.answer.clone() }
    }

    /// The type of its options, if it takes any.
    pub fn options(&self) -> Option<&str> {
        self.parameters.last().map(|(_, it)| it.name()).filter(|it| it.ends_with("Options"))
    }
}

/// What `spell` makes of each parameter or field, with commas between.
pub fn listed(all: &[(String, Type)], spell: impl Fn(&str, &Type) -> String) -> String {
    all.iter().map(|(name, it)| spell(name, it)).collect::<Vec<_>>().join(", ")
}
