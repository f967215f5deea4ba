//! Reads the calls of a handler's `ctx`: each `async fn` of the core's `ContextCalls`.

use anyhow::{Context, Result, bail};
use syn::{FnArg, ImplItem, ItemImpl, Pat, ReturnType};

use super::syntax::{doc_of, setting, spell};

pub struct Call {
    /// What the core dispatches by.
    pub method: String,
    /// What users call. Several forms may share it.
    pub name: String,
    pub doc: String,
    pub parameters: Vec<(String, Parameter)>,
    pub has_options: bool,
    pub answer: Answer,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Parameter {
    Text,
    Body,
    Patch,
    Target,
    Status,
    /// It comes last, and defaults to `Normal`.
    EventLevel,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Answer {
    Nothing,
    Object,
    MaybeObject,
}

pub fn calls_in(item: &ItemImpl) -> Result<Vec<Call>> {
    let is_ours = spell(&item.self_ty).is_ok_and(|it| it == "ContextCalls");
    let methods = item.items.iter().filter_map(|it| match it {
        ImplItem::Fn(it) if is_ours && it.sig.asyncness.is_some() && it.sig.ident != "call" => {
            Some(it)
        }
        _ => None,
    });
    methods.map(|it| Call::parse(it).with_context(|| format!("ctx.{}", it.sig.ident))).collect()
}

impl Call {
    fn parse(item: &syn::ImplItemFn) -> Result<Self> {
        let mut parameters = Vec::new();
        let mut has_options = false;
        for input in &item.sig.inputs {
            let FnArg::Typed(input) = input else { continue };
            let Pat::Ident(name) = &*input.pat else { bail!("a parameter must be a name") };
            let parameter = match &*spell(&input.ty)? {
                _ if has_options => bail!("its options must come last"),
                "RequestOptions" => {
                    has_options = true;
                    continue;
                }
                "String" => Parameter::Text,
                "Body" => Parameter::Body,
                "Patch" => Parameter::Patch,
                "Target" => Parameter::Target,
                "StatusBody" => Parameter::Status,
                "EventLevel" => Parameter::EventLevel,
                other => bail!("no binding can pass a {other}"),
            };
            parameters.push((syn::ext::IdentExt::unraw(&name.ident).to_string(), parameter));
        }
        let ReturnType::Type(_, returned) = &item.sig.output else { bail!("it returns no Result") };
        let answer = match &*spell(returned)? {
            "Result<()>" => Answer::Nothing,
            "Result<Object>" => Answer::Object,
            "Result<Option<Object>>" => Answer::MaybeObject,
            other => bail!("no binding can return a {other}"),
        };
        let method = item.sig.ident.to_string();
        let name = setting(&item.attrs, "doc", "alias").unwrap_or_else(|| method.clone());
        Ok(Self { method, name, doc: doc_of(&item.attrs), parameters, has_options, answer })
    }

    /// The type of its options, where each call has its own.
    pub fn options_name(&self) -> String {
        format!("Context{}Options", heck::AsUpperCamelCase(&self.name))
    }

    /// What `spell` makes of each parameter, and then `last`, with commas between.
    pub fn list(&self, spell: impl Fn(&str, Parameter) -> String, last: Option<&str>) -> String {
        let spelled = self.parameters.iter().map(|(name, it)| spell(name, *it));
        spelled.chain(last.map(String::from)).collect::<Vec<_>>().join(", ")
    }
}
