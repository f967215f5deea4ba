//! Tells the scheduler of each write and its answer, and asks the server what it wants to know.

use std::sync::atomic::{AtomicBool, Ordering};

use super::context::HandlerKind;
use super::scheduler::{Answer, Listing, Lookup, Write, split};
use super::{Context, ControllerRun, Watched};
use crate::client::{Request, Verb};
use crate::object::Object;
use crate::selector::Query;
use crate::store::Coverage;
use crate::{Result, json};

/// A write on its way. Dropping it tells the scheduler what is known, even of one that is cancelled.
pub(super) struct PendingWrite<'a> {
    context: &'a Context,
    request: &'a Request,
    write: Write,
    /// Whether the server may have acted on it.
    pub is_sent: AtomicBool,
    answer: Option<Answer>,
}

impl<'a> PendingWrite<'a> {
    /// `None` if no cache of the controller's can change by it.
    pub(super) fn begin(context: &'a Context, request: &'a Request) -> Option<Self> {
        let in_namespace = || request.namespace.as_ref().map(|it| format!("{it}/"));
        let target = request.key().or_else(in_namespace).unwrap_or_default();
        let covers = |watch: &Watched| {
            watch.holds_kind(&request.kind)
                && watch.query_for(request.namespace.as_deref()).is_some()
        };
        let watches = context.0.watches.iter().enumerate().filter(|(_, watch)| covers(watch));
        let watches = watches.map(|(at, watch)| (at, watch.view.get(&target).ok().flatten()));
        let watches: Vec<_> = watches.collect();
        if watches.is_empty() || request.verb == Verb::Get || request.options.dry_run == Some(true)
        {
            return None;
        }
        let write = Write {
            // A daemon that writes without pause must not hold up its key's reconciles.
            owner: match context.0.handler {
                HandlerKind::Daemon => super::daemons::writer(&context.0.key).into(),
                _ => context.0.key.clone(),
            },
            is_own: context.0.handler == HandlerKind::Reconcile,
            target,
            watches,
            manager: request.options.field_manager.as_deref().unwrap_or_default().into(),
            is_status: request.options.subresource.as_deref() == Some("status"),
            is_deletion: request.verb == Verb::Delete,
        };
        context.0.state.consult(|it, _, _| it.handle_write(&write));
        Some(Self { context, request, write, is_sent: false.into(), answer: None })
    }

    /// Takes the reply's text, and the object in it.
    pub(super) fn end(mut self, reply: &Result<(String, Option<Object>)>) {
        let Request { verb, options, .. } = self.request;
        let deleted = |uid: &str| Answer::Deleted { uid: uid.to_owned(), last_state: None };
        self.answer = match (reply, options.subresource.as_deref()) {
            (Ok((_, Some(object))), None | Some("status")) => {
                Some(Answer::of_object(object.clone(), *verb == Verb::Delete))
            }
            (Ok((status, None)), None) => {
                let uid = json::string_at(status, &["details", "uid"]);
                Some(uid.map_or(Answer::Absent, |uid| deleted(&uid)))
            }
            (Ok((scale, _)), Some("scale")) => {
                let version = json::string_at(scale, &["metadata", "resourceVersion"]);
                version.map(|it| Answer::Scaled { version: it.into() })
            }
            (Ok(_), Some("eviction")) => Some(Answer::Evicted),
            (Err(error), None) if error.is_absence() => Some(Answer::Absent),
            _ => None,
        };
    }
}

impl Drop for PendingWrite<'_> {
    fn drop(&mut self) {
        let is_sent = self.is_sent.load(Ordering::SeqCst);
        let answer =
            self.answer.take().unwrap_or(if is_sent { Answer::Unknown } else { Answer::Unchanged });
        let scope = &self.context.0;
        let answered = (&self.write, &answer);
        let selects = |watch: usize, object: &Object| scope.watches[watch].selects(object);
        scope.state.schedule(|it, queue, now| it.handle_answer(queue, answered, selects, now));
    }
}

impl ControllerRun {
    pub(super) async fn look_up(&self, lookup: Lookup) {
        let listing = self.watches[lookup.watch].list(&lookup.target).await;
        self.state.schedule(|it, _, now| it.handle_listing(lookup, listing, now));
    }
}

impl Watched {
    /// The targets that make up all that it selects.
    pub(super) fn parts(&self) -> Vec<String> {
        let queries = self.resolver.as_ref().zip(self.kind()).map(|(it, kind)| it.queries(&kind));
        let target = |query: Query| query.namespace.map(|it| it + "/").unwrap_or_default();
        queries.into_iter().flatten().map(target).collect()
    }

    /// What it selects in `namespace`, if anything.
    pub(super) fn query_for(&self, namespace: Option<&str>) -> Option<Query> {
        let wanted = &self.resolver.as_ref()?.wanted;
        let is_covered =
            |name| wanted.namespaces.is_empty() || wanted.namespaces.iter().any(|it| it == name);
        let query = || Query { namespace: namespace.map(String::from), ..wanted.selectors.clone() };
        // A namespace that has not been heard of may just have been made, with labels that match.
        let may_match = self.view.coverage(namespace) != Coverage::Outside;
        (namespace.is_none_or(is_covered) && may_match).then(query)
    }

    /// Whether it gets `object`, if that can be told without the server.
    pub(super) fn selects(&self, object: &Object) -> Option<bool> {
        let query = self.query_for(object.namespace()).filter(|it| it.admits(object));
        match query.filter(|_| self.resolver.as_ref().is_some_and(|it| it.keeps(object))) {
            Some(_) if self.view.coverage(object.namespace()) != Coverage::Served => None,
            Some(query) => query.fields.is_local().then_some(true),
            None => Some(false),
        }
    }

    /// A quiet watch never hears of the server's latest version, so this lists what it selects.
    async fn list(&self, target: &str) -> Result<Option<Listing>> {
        let (namespace, name) = split(target);
        let (Some(resolver), Some(kind), Some(mut query)) =
            (&self.resolver, self.kind(), self.query_for(namespace))
        else {
            return Ok(None);
        };
        if !name.is_empty() {
            query.fields = query.fields.and_name(name);
        }
        let mut source = resolver.registry.source(&kind, query);
        source.metadata_only = true;
        let listed = source.list_once(|it| {
            resolver.keeps(&it).then(|| (it.key().to_owned(), it.resource_version().to_owned()))
        });
        let listing = |(objects, version): (Vec<_>, _)| Listing {
            objects: objects.into_iter().flatten().collect(),
            version,
        };
        Ok(listed.await?.map(listing))
    }
}
