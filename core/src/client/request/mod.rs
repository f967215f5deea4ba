//! Reading, writing and deleting single objects.

mod options;
mod verb;

use std::sync::Arc;

use http::Method;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

pub use self::options::{PatchType, Propagation, RequestOptions};
pub use self::verb::Verb;
use super::exchange::Exchange;
use super::{Client, JSON, Kind, check_namespace};
use crate::object::{Object, PRUNED_MARK};
use crate::{Error, Result, json};

/// The owner of the fields that are written outside a controller. Clusters store this name.
const FIELD_MANAGER: &str = "deckwatch";
const IN_SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b':');

/// A request that has been checked, and knows its object.
pub(crate) struct Request {
    pub verb: Verb,
    pub kind: Arc<Kind>,
    /// `None` for a cluster-scoped kind.
    pub namespace: Option<String>,
    /// `None` if the server is to make one up.
    pub name: Option<String>,
    pub body: String,
    pub options: RequestOptions,
}

impl Request {
    /// `name` may be a `namespace/name` key. The namespace is the body's or the key's, else the
    /// options', else `home`.
    pub(crate) fn new(
        (verb, kind): (Verb, Arc<Kind>),
        name: Option<&str>,
        body: String,
        options: RequestOptions,
        home: &str,
    ) -> Result<Self> {
        let refuse = |error: Error| error.context(format!("cannot {verb} {kind}"));
        options.check(verb).and_then(|()| check_body(verb, &body)).map_err(refuse)?;
        let in_body = |field| {
            let text = json::string_at(&body, &["metadata", field]);
            text.filter(|text| !text.is_empty() && verb != Verb::Patch).map(String::from)
        };
        let key = name.and_then(|name| name.split_once('/')).filter(|_| kind.namespaced);
        let name = key.map(|key| key.1).or(name).map(String::from).or_else(|| in_body("name"));
        let namespace = in_body("namespace").or(key.map(|key| key.0.to_owned()));
        let namespace = namespace.or(options.namespace.clone()).unwrap_or_else(|| home.to_owned());
        let namespace = kind.namespaced.then_some(namespace);

        namespace.as_deref().map_or(Ok(()), check_namespace).map_err(refuse)?;
        name.iter()
            .chain(&options.subresource)
            .try_for_each(|it| check_segment(it))
            .map_err(refuse)?;
        if name.is_none() && (verb != Verb::Create || options.subresource.is_some()) {
            return Err(refuse(Error::invalid("the body has no metadata.name")));
        }
        Ok(Self { verb, kind, namespace, name, body, options })
    }

    /// The object's key, if its name is known.
    pub(crate) fn key(&self) -> Option<String> {
        let name = self.name.as_ref()?;
        Some(
            self.namespace.as_ref().map_or(name.clone(), |namespace| format!("{namespace}/{name}")),
        )
    }

    /// Whether the server's answer is the object itself, and not a `Scale` or the like.
    pub(crate) fn is_on_the_object(&self) -> bool {
        matches!(self.options.subresource.as_deref(), None | Some("status"))
    }

    /// The object in a reply, unless that is a mere `Status`.
    pub(crate) fn object_in(reply: String) -> Result<Option<Object>> {
        let is_status = json::string_at(&reply, &["kind"]).is_some_and(|kind| kind == "Status");
        (!is_status).then(|| Object::from_reply(reply)).transpose()
    }

    pub(crate) async fn reply(&self, client: &Client) -> Result<String> {
        client.exchange(&self.exchange()).await.map_err(|error| {
            let subresource = self.options.subresource.as_ref().map(|it| format!("/{it}"));
            let resource = format!("{}{}", self.kind, subresource.unwrap_or_default());
            let key = self.key().map(|key| format!(" {key:?}")).unwrap_or_default();
            let error = match error.status() {
                Some(403) if error.to_string().contains("cannot ") => {
                    error.advice(format!("grant {} on {resource}", self.verb.in_rbac()))
                }
                _ => error,
            };
            error.context(format!("cannot {} {resource}{key}", self.verb))
        })
    }

    fn exchange(&self) -> Exchange {
        let Self { verb, options, .. } = self;
        let mut path = self.kind.collection_path(self.namespace.as_deref());
        if *verb != Verb::Create || options.subresource.is_some() {
            for segment in self.name.iter().chain(&options.subresource) {
                path += &format!("/{}", utf8_percent_encode(segment, IN_SEGMENT));
            }
        }
        let writes = !matches!(verb, Verb::Get | Verb::Delete);
        let parameters = [
            writes.then(|| {
                ("fieldManager", options.field_manager.as_deref().unwrap_or(FIELD_MANAGER))
            }),
            (writes && options.dry_run == Some(true)).then_some(("dryRun", "All")),
            (options.force == Some(true)).then_some(("force", "true")),
        ];
        let mut query = form_urlencoded::Serializer::new(String::new());
        let query = query.extend_pairs(parameters.into_iter().flatten()).finish();
        let (method, content_type, body) = match verb {
            Verb::Get => (Method::GET, JSON, String::new()),
            Verb::Create => (Method::POST, JSON, self.whole_body()),
            Verb::Replace => (Method::PUT, JSON, self.whole_body()),
            Verb::Patch => {
                (Method::PATCH, options.patch_type.unwrap_or_default().media(), self.body.clone())
            }
            Verb::Apply => {
                (Method::PATCH, "application/apply-patch+yaml", as_yaml(&self.whole_body()))
            }
            Verb::Delete => (Method::DELETE, JSON, options.for_deletion()),
        };
        let path = if query.is_empty() { path } else { format!("{path}?{query}") };
        Exchange { method, path, content_type, body: json::without_html_escapes(body).into() }
    }

    fn whole_body(&self) -> String {
        let mut body = self.body.clone();
        for (field, value) in
            [("apiVersion", self.kind.api_version()), ("kind", self.kind.name.clone())]
        {
            if self.is_on_the_object() && json::string_at(&body, &[field]).is_none() {
                body = json::with_member(&body, &[field], Some(&json::quote(&value)));
            }
        }
        match self.verb {
            // The server refuses to apply a body that has them, as any that was read does.
            Verb::Apply => json::with_member(&body, &["metadata", "managedFields"], None),
            _ => body,
        }
    }
}

/// JSON is YAML, but for some characters in strings, which YAML refuses or reads as line breaks.
fn as_yaml(json: &str) -> String {
    let mut yaml = String::with_capacity(json.len());
    for letter in json.chars() {
        match letter {
            '\u{7f}'..='\u{9f}'
            | '\u{2028}'
            | '\u{2029}'
            | '\u{feff}'
            | '\u{fffe}'
            | '\u{ffff}' => {
                yaml += &format!("\\u{:04x}", u32::from(letter));
            }
            _ => yaml.push(letter),
        }
    }
    yaml
}

fn check_body(verb: Verb, body: &str) -> Result<()> {
    if matches!(verb, Verb::Get | Verb::Delete) {
        return Ok(());
    }
    json::validate(body)?;
    if json::member(body, PRUNED_MARK).is_some() {
        return Err(Error::invalid("the body is pruned, so writing it would erase fields")
            .advice("patch the fields that you mean, or use modify"));
    }
    let openings: &[char] = if verb == Verb::Patch { &['{', '['] } else { &['{'] };
    if body.trim_ascii_start().starts_with(openings) {
        Ok(())
    } else {
        Err(Error::invalid("the body is not a mapping"))
    }
}

fn check_segment(name: &str) -> Result<()> {
    if matches!(name, "" | "." | "..") || name.contains(['/', '%']) {
        return Err(Error::invalid(format!("{name:?} cannot be a name")));
    }
    Ok(())
}
