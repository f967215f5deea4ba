//! Reading, writing and deleting single objects.

use std::fmt;
use std::sync::Arc;

use http::Method;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::exchange::Exchange;
use super::{Client, JSON, Kind, check_namespace};
use crate::object::{Object, PRUNED_MARK};
use crate::{Error, Result, json};

/// The owner of the fields that are written outside a controller. Clusters store this name.
const FIELD_MANAGER: &str = "deckwatch";
const IN_SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b':');

/// What is done to one object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verb {
    /// Read it.
    Get,
    /// Make it.
    Create,
    /// Write it whole.
    Replace,
    /// Change a part of it.
    Patch,
    /// Server-side apply.
    Apply,
    /// Delete it.
    Delete,
}

/// How a patch is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PatchType {
    /// RFC 7386: objects merge, lists are replaced, and null removes.
    #[default]
    Merge,
    /// RFC 6902: a list of operations.
    Json,
    /// As merge, but lists of built-in kinds merge by key.
    Strategic,
}

/// What a deletion does to the objects that the deleted one owns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all(deserialize = "snake_case"))]
#[non_exhaustive]
pub enum Propagation {
    /// They are deleted afterwards.
    #[serde(alias = "Background")]
    Background,
    /// They are deleted first.
    #[serde(alias = "Foreground")]
    Foreground,
    /// They stay.
    #[serde(alias = "Orphan")]
    Orphan,
}

/// Options for one request. One that does not apply to the verb is an error.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RequestOptions {
    pub(crate) namespace: Option<String>,
    pub(crate) subresource: Option<String>,
    pub(crate) dry_run: Option<bool>,
    pub(crate) field_manager: Option<String>,
    #[serde(rename = "type")]
    pub(crate) patch_type: Option<PatchType>,
    pub(crate) force: Option<bool>,
    pub(crate) uid: Option<String>,
    pub(crate) resource_version: Option<String>,
    pub(crate) propagation: Option<Propagation>,
    pub(crate) grace_period: Option<u32>,
    pub(crate) owned: Option<bool>,
}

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

impl RequestOptions {
    fn check(&self, verb: Verb) -> Result<()> {
        let deletes = verb == Verb::Delete;
        let given_and_allowed = [
            ("dry_run", self.dry_run.is_some(), verb != Verb::Get),
            ("field_manager", self.field_manager.is_some(), verb != Verb::Get && !deletes),
            ("type", self.patch_type.is_some(), verb == Verb::Patch),
            ("force", self.force.is_some(), verb == Verb::Apply),
            ("uid", self.uid.is_some(), deletes),
            ("resource_version", self.resource_version.is_some(), deletes),
            ("propagation", self.propagation.is_some(), deletes),
            ("grace_period", self.grace_period.is_some(), deletes),
            // A reconcile's context takes this one out before it comes here.
            ("owned", self.owned.is_some(), false),
        ];
        match given_and_allowed.into_iter().find(|(_, given, allowed)| *given && !allowed) {
            Some((name, ..)) => Err(Error::invalid(format!("the option `{name}` does not apply"))),
            None => Ok(()),
        }
    }

    fn for_deletion(&self) -> String {
        let options = json!({
            "apiVersion": "v1", "kind": "DeleteOptions",
            "preconditions": { "uid": self.uid, "resourceVersion": self.resource_version },
            "propagationPolicy": self.propagation,
            "gracePeriodSeconds": self.grace_period,
            "dryRun": (self.dry_run == Some(true)).then_some(["All"]),
        });
        options.to_string()
    }
}

impl PatchType {
    fn media(self) -> &'static str {
        match self {
            Self::Merge => "application/merge-patch+json",
            Self::Json => "application/json-patch+json",
            Self::Strategic => "application/strategic-merge-patch+json",
        }
    }
}

impl Verb {
    const NAMED: [(Self, &str); 6] = [
        (Self::Get, "get"),
        (Self::Create, "create"),
        (Self::Replace, "replace"),
        (Self::Patch, "patch"),
        (Self::Apply, "apply"),
        (Self::Delete, "delete"),
    ];

    fn in_rbac(self) -> String {
        match self {
            Self::Replace => "update".into(),
            Self::Apply => "patch and create".into(),
            other => other.to_string(),
        }
    }
}

impl fmt::Display for Verb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::NAMED[*self as usize].1)
    }
}

impl std::str::FromStr for Verb {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let found = Self::NAMED.iter().find(|(_, name)| *name == text).map(|(verb, _)| *verb);
        found.ok_or_else(|| Error::invalid(format!("{text:?} is not a verb")))
    }
}
