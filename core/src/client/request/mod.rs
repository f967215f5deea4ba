//! Reads, writes and deletes single objects. A name stays one segment of its path, and an error
//! says what was being done.

mod encoding;
mod options;
mod verb;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use bytes::Bytes;
use http::Method;
use http::header::{ACCEPT, CONTENT_TYPE};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

pub use self::options::{FieldValidation, PatchType, Propagation, RequestOptions};
pub use self::verb::Verb;
use super::{Client, JSON, Kind, bad_request, check_namespace, error_in_stream, redaction};
use crate::object::{Object, PRUNED_MARK};
use crate::{Error, ErrorKind, Result, json};

/// The owner of the fields that a program with no name writes. Clusters store this name.
pub(crate) const DEFAULT_MANAGER: &str = "deckwatch";
const IN_SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b':');

/// A request that has been checked, and knows its object.
#[derive(Clone)]
pub(crate) struct Request {
    pub verb: Verb,
    pub kind: Arc<Kind>,
    /// `None` for a cluster-scoped kind.
    pub namespace: Option<String>,
    /// `None` if the server is to make one up.
    pub name: Option<String>,
    pub body: String,
    pub options: RequestOptions,
    /// Whether an apply sends a Secret's `stringData` as it is, and not as `data`.
    pub keeps_string_data: bool,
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
        Ok(Self { verb, kind, namespace, name, body, options, keeps_string_data: false })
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

    /// Another patch of the same object, by the same manager.
    pub(crate) fn to_patch(&self, patch_type: PatchType, body: String) -> Self {
        let options =
            RequestOptions { patch_type: Some(patch_type), force: None, ..self.options.clone() };
        Self { verb: Verb::Patch, body, options, ..self.clone() }
    }

    /// The same request with this field of `metadata` in its body, unless that has one.
    pub(crate) fn with_metadata(&self, field: &str, value: &str) -> Self {
        if self.metadata(field).is_some() {
            return self.clone();
        }
        let body = json::with_member(&self.body, &["metadata", field], Some(&json::quote(value)));
        Self { body, ..self.clone() }
    }

    /// A field of the body's `metadata`, unless it is empty.
    pub(crate) fn metadata(&self, field: &str) -> Option<String> {
        json::string_at(&self.body, &["metadata", field])
            .filter(|it| !it.is_empty())
            .map(String::from)
    }

    /// The refusal of an apply whose field manager nobody chose. Two such programs would share it,
    /// and erase each other's fields.
    pub(crate) fn needs_a_name(&self, default: &str, chosen_in: &str) -> Error {
        let error = Error::invalid("an apply needs a field manager that you chose");
        self.explain(error.advice(format!(
            "give {chosen_in} a `name`, or pass `field_manager`; \
             to keep fields that were applied without one, choose {default:?}"
        )))
    }

    /// What a reply gives the caller. A deletion may be answered with a mere `Status`.
    pub(crate) fn object_in(&self, reply: String) -> Result<Option<Object>> {
        let is_nothing = self.verb == Verb::Delete && is_status(&reply);
        (!is_nothing).then(|| Object::from_reply(reply)).transpose()
    }

    pub(crate) async fn reply(&self, client: &Client) -> Result<String> {
        self.reply_noting(client, None).await
    }

    /// `is_sent` says at every moment whether the server may have acted on it.
    pub(crate) async fn reply_noting(
        &self,
        client: &Client,
        is_sent: Option<&AtomicBool>,
    ) -> Result<String> {
        let request = self.to_http().map_err(|error| self.explain(error))?;
        let reply =
            client.exchange(&request, is_sent.unwrap_or(&false.into())).await.and_then(|reply| {
                let failed =
                    is_status(&reply) && json::member(&reply, "status") == Some(r#""Failure""#);
                if failed { Err(error_in_stream(&reply)) } else { Ok(reply) }
            });
        reply.map_err(|error| self.explain(self.interpret(error)))
    }

    fn interpret(&self, mut error: Error) -> Error {
        if self.kind.is_secret() {
            let message = redaction::without_secret(error.to_string(), &self.body);
            error = error.with_message(message);
        }
        match (error.status(), &self.options.subresource) {
            (Some(403), _) if error.to_string().contains("cannot ") => {
                super::missing_right::advise(error, &self.verb.in_rbac(), &self.resource())
            }
            (Some(404), _) if error.is_absence() => error,
            (Some(404), Some(name)) => {
                error.advice(format!("{} has no {name} subresource", self.kind))
            }
            (Some(404), None) => error.with_kind(ErrorKind::Unavailable),
            _ => error,
        }
    }

    /// Says in `error` what was being done.
    pub(crate) fn explain(&self, error: Error) -> Error {
        let key = self.key().map(|key| format!(" {key:?}")).unwrap_or_default();
        error.context(format!("cannot {} {}{key}", self.verb, self.resource()))
    }

    fn resource(&self) -> String {
        let subresource = self.options.subresource.as_ref().map(|it| format!("/{it}"));
        format!("{}{}", self.kind, subresource.unwrap_or_default())
    }

    /// kube's builders will not do: a create or replace cannot ask for field validation, a patch is
    /// serialised again, and a subresource is not escaped.
    fn to_http(&self) -> Result<http::Request<Bytes>> {
        let Self { verb, options, .. } = self;
        let mut path = self.kind.requests(self.namespace.as_deref()).url_path;
        if *verb != Verb::Create || options.subresource.is_some() {
            for segment in self.name.iter().chain(&options.subresource) {
                path += &format!("/{}", utf8_percent_encode(segment, IN_SEGMENT));
            }
        }
        let writes = !matches!(verb, Verb::Get | Verb::Delete);
        let parameters = [
            writes.then(|| {
                ("fieldManager", options.field_manager.as_deref().unwrap_or(DEFAULT_MANAGER))
            }),
            writes.then(|| {
                ("fieldValidation", options.field_validation.unwrap_or_default().parameter())
            }),
            (writes && options.dry_run == Some(true)).then_some(("dryRun", "All")),
            (options.force == Some(true)).then_some(("force", "true")),
        ];
        let mut query = form_urlencoded::Serializer::new(String::new());
        let query = query.extend_pairs(parameters.into_iter().flatten()).finish();
        let method = match verb {
            Verb::Get => Method::GET,
            Verb::Create => Method::POST,
            Verb::Replace => Method::PUT,
            Verb::Patch | Verb::Apply => Method::PATCH,
            Verb::Delete => Method::DELETE,
        };
        let content_type = match verb {
            Verb::Patch => options.patch_type.unwrap_or_default().media(),
            Verb::Apply => "application/apply-patch+yaml",
            _ => JSON,
        };
        let path = if query.is_empty() { path } else { format!("{path}?{query}") };
        let head = http::Request::builder().method(method).uri(path);
        let head = head.header(ACCEPT, JSON).header(CONTENT_TYPE, content_type);
        let request = head.body(json::without_html_escapes(self.encoded_body()).into());
        request.map_err(|cause| bad_request(kube::core::request::Error::BuildRequest(cause)))
    }

    fn encoded_body(&self) -> String {
        match self.verb {
            Verb::Get => String::new(),
            Verb::Create | Verb::Replace => self.whole_body(),
            Verb::Patch => encoding::with_micro_times(self.body.clone(), &self.kind),
            Verb::Apply => encoding::as_yaml(&self.whole_body()),
            Verb::Delete => self.options.for_deletion(),
        }
    }

    /// The object that a create, a replace or an apply sends.
    pub(crate) fn whole_body(&self) -> String {
        let mut body = encoding::with_micro_times(self.body.clone(), &self.kind);
        for (field, value) in
            [("apiVersion", self.kind.api_version()), ("kind", self.kind.name.clone())]
        {
            if self.is_on_the_object() && json::string_at(&body, &[field]).is_none() {
                body = json::with_member(&body, &[field], Some(&json::quote(&value)));
            }
        }
        if self.verb != Verb::Apply {
            return body;
        }
        if self.kind.is_secret() && !self.keeps_string_data {
            body = encoding::without_string_data(body);
        }
        // The server refuses to apply a body that has them, as any that was read does.
        json::with_member(&body, &["metadata", "managedFields"], None)
    }
}

fn is_status(reply: &str) -> bool {
    json::string_at(reply, &["kind"]).is_some_and(|kind| kind == "Status")
        && json::string_at(reply, &["apiVersion"]).is_none_or(|version| version == "v1")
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

/// <https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/api/validation/path/name.go>
fn check_segment(name: &str) -> Result<()> {
    if matches!(name, "" | "." | "..") || name.contains(['/', '%']) {
        return Err(Error::invalid(format!("{name:?} cannot be a name")));
    }
    Ok(())
}
