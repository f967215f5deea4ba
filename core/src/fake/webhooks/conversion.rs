//! Converts custom objects between versions.
//!
//! <https://github.com/kubernetes/apiextensions-apiserver/blob/v0.34.0/pkg/apiserver/conversion/webhook_converter.go>

use std::sync::Arc;

use serde_json::{Value, json};

use crate::fake::FakeServer;
use crate::fake::kinds::{DEFINITIONS, ServedKind};
use crate::fake::status::{ApiResult, Refusal};
use crate::fake::store::{ObjectRef, conform};
use crate::fake::values::{items, set, text};

const REVIEW: (&str, &str) = ("apiextensions.k8s.io/v1", "ConversionReview");
const SECONDS: u64 = 30;

impl FakeServer {
    /// Gives those of `objects` that are of this kind the `wanted` API version, in one review.
    pub(in crate::fake) async fn convert(
        &self,
        kind: &ServedKind,
        wanted: &str,
        mut objects: Vec<&mut Value>,
        warnings: &mut Vec<String>,
    ) -> ApiResult<()> {
        objects.retain(|it| it["kind"] == kind.name && it["apiVersion"] != wanted);
        let Some(first) = objects.first() else { return Ok(()) };
        let call =
            format!("conversion webhook for {}, Kind={}", text(&first["apiVersion"]), kind.name);
        let callee = self.converting_definition(kind).and_then(|definition| {
            let callee = self.callee(&definition["spec"]["conversion"]["webhook"]["clientConfig"]);
            callee
                .map_err(|it| warnings.push(format!("the fake cluster skips the {call}: {it}")))
                .ok()
        });
        let Some(callee) = callee else {
            objects.into_iter().for_each(|it| it["apiVersion"] = wanted.into());
            return Ok(());
        };
        let failed = |cause: &str| Refusal::new(500, format!("{call} failed: {cause}"));
        let request = json!({ "desiredAPIVersion": wanted, "objects": objects });
        let response = callee.ask(REVIEW, request, SECONDS).await.map_err(|it| failed(&it))?;
        let converted = items(&response["convertedObjects"]);
        if response["result"]["status"] != "Success" {
            return Err(failed(text(&response["result"]["message"])));
        } else if converted.len() != objects.len() {
            return Err(failed("it returned another number of objects"));
        }
        let served =
            self.state.lock().store.kinds.of(&json!({ "apiVersion": wanted, "kind": kind.name }));
        for (object, new) in objects.into_iter().zip(converted) {
            let keeps = |field: &&str| new["metadata"][field] == object["metadata"][field];
            if new["apiVersion"] != wanted
                || new["kind"] != kind.name
                || !["name", "namespace", "uid"].iter().all(keeps)
            {
                return Err(failed("it returned another object or version than was asked for"));
            }
            let mut metadata = object["metadata"].take();
            for field in ["labels", "annotations"] {
                set(&mut metadata, field, new["metadata"].get(field).cloned());
            }
            let name = text(&metadata["name"]).to_owned();
            let namespace = text(&metadata["namespace"]).to_owned();
            object.clone_from(new);
            object["metadata"] = metadata;
            if let Some(kind) = served.clone() {
                let target = ObjectRef { kind, namespace, name };
                conform(object, &target).map_err(|it| failed(&it.message))?;
            }
        }
        Ok(())
    }

    /// The API version in which an object that is written as this kind is stored.
    pub(in crate::fake) fn storage_version(&self, kind: &ServedKind) -> String {
        let stored = self.converting_definition(kind).and_then(|definition| {
            let version =
                items(&definition["spec"]["versions"]).iter().find(|it| it["storage"] == true)?;
            Some(format!("{}/{}", kind.group, text(&version["name"])))
        });
        stored.unwrap_or_else(|| kind.api_version())
    }

    fn converting_definition(&self, kind: &ServedKind) -> Option<Arc<Value>> {
        let state = self.state.lock();
        state.store.find(DEFINITIONS, "", &kind.resource()).filter(|_| kind.converts).cloned()
    }
}
