//! Reads the API from the core's source: each struct named `…Options` that hosts pass as a
//! document, the enums of its fields, and `ErrorKind`.
//!
//! Two phrases in a field's doc text have a meaning. `Required:` starts that of an option with no
//! default. `Applies to` starts a last paragraph that names the calls which take it.

use anyhow::{Context, Result, ensure};
use syn::{Item, Visibility};

use super::Source;
use super::handles::{self, Call, Handle, Record};
use super::syntax::{doc_of, setting, spell};

/// Those whose calls are public methods in every language.
pub const PUBLIC_HANDLES: [&str; 2] = ["Context", "Resource"];

pub struct Api {
    pub options: Vec<Options>,
    pub choices: Vec<Enum>,
    pub errors: Enum,
    pub handles: Vec<Handle>,
    pub records: Vec<Record>,
}

pub struct Options {
    pub name: String,
    pub doc: String,
    pub fields: Vec<Field>,
}

#[derive(Clone)]
pub struct Field {
    /// In the document, and in Python.
    pub name: String,
    pub rust_name: String,
    pub doc: String,
    /// The paragraph that names its calls, if it has one.
    pub applies_to: String,
    pub value: Value,
    pub is_option: bool,
}

#[derive(Clone, PartialEq)]
pub enum Value {
    Bool,
    /// With its Rust type.
    Integer(String),
    Float,
    Text,
    Path,
    Duration,
    WholeSeconds,
    Texts,
    Pairs,
    Selection,
    /// One of [`Api::choices`] or [`Api::options`].
    Named(String),
}

#[derive(Clone)]
pub struct Enum {
    pub name: String,
    pub doc: String,
    /// Each name, with its doc text.
    pub variants: Vec<(String, String)>,
}

impl Api {
    pub fn parse(sources: &[Source]) -> Result<Self> {
        let mut options = Vec::new();
        let mut enums = Vec::new();
        let may_declare =
            |it: &&Source| it.text.contains("pub enum ") || it.text.contains("Options {");
        for Source { text: source, .. } in sources.iter().filter(may_declare) {
            for item in syn::parse_file(source)?.items {
                match item {
                    Item::Struct(it) if is_options(&it) => options.push(Options::parse(&it)?),
                    Item::Enum(it) if matches!(it.vis, Visibility::Public(_)) => enums.push(Enum {
                        name: it.ident.to_string(),
                        doc: doc_of(&it.attrs),
                        variants: it
                            .variants
                            .iter()
                            .map(|it| (it.ident.to_string(), doc_of(&it.attrs)))
                            .collect(),
                    }),
                    _ => {}
                }
            }
        }
        let errors =
            enums.iter().find(|it| it.name == "ErrorKind").context("no ErrorKind")?.clone();
        let fields = || options.iter().flat_map(|it| &it.fields);
        enums.retain(|it| fields().any(|field| field.value == Value::Named(it.name.clone())));
        for field in fields() {
            if let Value::Named(name) = &field.value {
                let is_known = enums.iter().any(|it| it.name == *name)
                    || options.iter().any(|it| it.name == *name);
                ensure!(
                    is_known,
                    "the option {} has the type {name}, which no binding has",
                    field.name
                );
            }
        }
        let of_calls = sources.iter().filter(|it| it.declares_calls).map(|it| &*it.text);
        let (handles, records) = handles::read(&of_calls.collect::<Vec<_>>())?;
        Ok(Self { options, choices: enums, errors, handles, records })
    }

    pub fn options(&self, name: &str) -> Result<&Options> {
        self.options.iter().find(|it| it.name == name).with_context(|| format!("no {name}"))
    }

    /// The public calls of a handle, each with its public name.
    pub fn public_calls(&self, handle: &str) -> Vec<(&str, &Call)> {
        let calls = self.handles.iter().filter(|it| it.name == handle).flat_map(|it| &it.calls);
        calls.filter_map(|it| Some((it.public_name.as_deref()?, it))).collect()
    }

    /// Those with one form. Python and JavaScript tell the forms of the others apart by hand.
    pub fn plain_calls(&self, handle: &str) -> Vec<(&str, &Call)> {
        let all = self.public_calls(handle);
        let has_one_form = |name| all.iter().filter(|(other, _)| *other == name).count() == 1;
        all.iter().copied().filter(|(name, _)| has_one_form(*name)).collect()
    }

    /// For a language in which each call has a type for its options: the name and fields of each.
    pub fn request_options(&self) -> Result<Vec<(String, Vec<Field>)>> {
        let request = self.options("RequestOptions")?;
        let mut all = Vec::new();
        for handle in PUBLIC_HANDLES {
            for (name, call) in self.plain_calls(handle) {
                let of_context = format!("ctx.{name}");
                let names = if handle == "Context" { [name, &of_context] } else { [name; 2] };
                if call.options() == Some("RequestOptions") {
                    all.push((
                        options_name(handle, name, "RequestOptions"),
                        request.taken_by(&names),
                    ));
                }
            }
        }
        Ok(all)
    }

    /// The values of an enum as the document spells them, each in quotes.
    pub fn literals(&self, name: &str) -> Option<Vec<String>> {
        self.choices.iter().find(|it| it.name == name).map(Enum::literals)
    }
}

impl Enum {
    pub fn literals(&self) -> Vec<String> {
        let quote =
            |(name, _): &(String, String)| format!("{:?}", heck::AsSnakeCase(name).to_string());
        self.variants.iter().map(quote).collect()
    }
}

impl Options {
    fn parse(item: &syn::ItemStruct) -> Result<Self> {
        let name = item.ident.to_string();
        let in_document =
            item.fields.iter().filter(|it| setting(&it.attrs, "serde", "skip").is_none());
        let fields = in_document.map(Field::parse).collect::<Result<_>>().context(name.clone())?;
        Ok(Self { name, doc: doc_of(&item.attrs), fields })
    }

    pub fn without(&self, names: &[&str]) -> Vec<Field> {
        self.fields.iter().filter(|it| !names.contains(&&*it.name)).cloned().collect()
    }

    /// The fields that any of `calls` takes.
    pub fn taken_by(&self, calls: &[&str]) -> Vec<Field> {
        let is_taken =
            |field: &&Field| calls.iter().any(|it| field.applies_to.contains(&format!("`{it}`")));
        self.fields.iter().filter(is_taken).cloned().collect()
    }
}

impl Field {
    fn parse(field: &syn::Field) -> Result<Self> {
        let rust_name = field.ident.as_ref().context("a field has no name")?.to_string();
        let text = doc_of(&field.attrs);
        ensure!(!text.is_empty(), "the option {rust_name} has no doc text");
        let (doc, applies_to) = text.split_at(text.find("Applies to `").unwrap_or(text.len()));
        let outer = spell(&field.ty)?;
        let inner = outer.strip_prefix("Option<").and_then(|it| it.strip_suffix('>'));
        let value = match inner.unwrap_or(&outer) {
            "bool" => Value::Bool,
            name @ ("u16" | "u32" | "usize") => Value::Integer(name.into()),
            "f64" => Value::Float,
            "String" => Value::Text,
            "PathBuf" => Value::Path,
            "Duration" => Value::Duration,
            "WholeSeconds" => Value::WholeSeconds,
            "Vec<String>" => Value::Texts,
            "BTreeMap<String,String>" => Value::Pairs,
            "Selection" => Value::Selection,
            name => Value::Named(name.into()),
        };
        let is_read_as_seconds =
            setting(&field.attrs, "serde", "deserialize_with").is_some_and(|it| it == "seconds");
        ensure!(
            is_read_as_seconds == (value == Value::Duration),
            "the option {rust_name} must have `deserialize_with = \"seconds\"` if it is a Duration"
        );
        Ok(Self {
            name: setting(&field.attrs, "serde", "rename").unwrap_or_else(|| rust_name.clone()),
            rust_name,
            doc: doc.trim_end().into(),
            applies_to: applies_to.into(),
            value,
            is_option: inner.is_some(),
        })
    }

    pub fn is_required(&self) -> bool {
        self.doc.starts_with("Required:")
    }

    pub fn is_duration(&self) -> bool {
        matches!(self.value, Value::Duration | Value::WholeSeconds)
    }

    /// Sizes in bytes need 64 bits, and counts do not.
    pub fn is_size(&self) -> bool {
        self.name.ends_with("_bytes")
    }

    /// For a language that has one type for all requests.
    pub fn whole_doc(&self) -> String {
        format!("{} {}", self.doc, self.applies_to).trim_end().into()
    }
}

fn is_options(item: &syn::ItemStruct) -> bool {
    matches!(item.vis, Visibility::Public(_))
        && item.ident.to_string().ends_with("Options")
        && setting(&item.attrs, "serde", "deny_unknown_fields").is_some()
}

/// What the options of a public call are named where each call has its own.
pub fn options_name(handle: &str, call: &str, options: &str) -> String {
    match (handle, call) {
        _ if options != "RequestOptions" => options.into(),
        // They serve `replace` and `modify` too.
        ("Resource", "create") => "WriteOptions".into(),
        ("Resource", _) => format!("{}Options", heck::AsUpperCamelCase(call)),
        _ => format!("{handle}{}Options", heck::AsUpperCamelCase(call)),
    }
}
