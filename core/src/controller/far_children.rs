//! Makes a child of an object that no owner reference can reach: one in another namespace than its
//! primary, or in none.

use super::{Context, Watched, owners};
use crate::client::{Kind, Request};
use crate::object::{Object, OwnerMark};
use crate::{Error, Result, json};

impl Context {
    /// Marks what `request` writes as the primary's, unless nothing would ever clean it up.
    pub(super) fn mark_far_child(&self, request: &mut Request, kind: &Kind) -> Result<()> {
        let primary = &self.0.primary;
        let place = request
            .namespace
            .as_ref()
            .map_or("outside any namespace".into(), |it| format!("in namespace {it:?}"));
        let doing = format!("{} {} cannot own {} {place}", kind.name, primary.key(), request.kind);
        let refusal = |cause: &str, advice: &str| {
            let advice = format!("{advice}, or write it with owned off");
            Err(Error::invalid(cause).advice(advice).context(&doing))
        };
        let Some(key) = request.key() else {
            return refusal("its name is not known beforehand", "give it a metadata.name");
        };
        let manager = request.options.field_manager.as_deref().unwrap_or_default();
        if !self.0.state.managers.includes(manager) {
            return refusal("only the controller's own are cleaned up", "leave out field_manager");
        }
        let mark = OwnerMark {
            resource: kind.to_string(),
            key: primary.key().to_owned(),
            uid: primary.uid().to_owned(),
            child: format!("{}/{key}", request.kind),
        };
        request.body = mark.add_to(&owners::without_reference(&request.body, primary.uid()));

        let child = as_stored(request)?;
        if OwnerMark::of(&child).is_none() {
            return refusal("the body names another controller", "leave out its ownerReferences");
        }
        let would_see = |watch: &Watched| {
            watch.holds_kind(&request.kind)
                && watch.query_for(child.namespace()).is_some_and(|it| it.admits(&child))
        };
        if !self.0.owned.watches.iter().any(would_see) {
            return refusal(
                "no `owns` watch selects it, so it would outlive its owner",
                "pass `owns` a watch of its kind, namespace and labels",
            );
        }
        Ok(())
    }
}

/// The body, with the name and namespace that it will have.
fn as_stored(request: &Request) -> Result<Object> {
    let fields = [("name", &request.name), ("namespace", &request.namespace)];
    Object::from_server(fields.into_iter().fold(request.body.clone(), |body, (field, value)| {
        json::with_member(&body, &["metadata", field], value.as_deref().map(json::quote).as_deref())
    }))
}
