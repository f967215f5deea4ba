//! A program's own readiness checks, metrics and spans.

use std::sync::Arc;

use super::{Calls, Context, Library, Service};
use crate::Result;
use crate::controller::{Raised, SpanRecord};
use crate::facade::{self, MonitoringOptions};
use crate::host::function::Fetch;

pub(crate) struct Monitoring(facade::Monitoring);

impl Library {
    pub fn new_monitoring(&self, options: MonitoringOptions) -> Result<Monitoring> {
        facade::Monitoring::new(options).map(Monitoring)
    }
}

impl Monitoring {
    pub fn service(&self) -> Service {
        Service(Box::new(self.0.clone()))
    }

    /// `check` answers with one verdict.
    pub fn add_check(&self, name: String, check: Arc<Calls>) -> Result<()> {
        self.0.add_check(&name, check.role::<Fetch>()?.into_check()).map(drop)
    }

    /// `render` answers with text.
    pub fn add_metrics(&self, render: Arc<Calls>) -> Result<()> {
        self.0.add_metrics(render.role::<Fetch>()?.into_metrics()).map(drop)
    }
}

impl Context {
    /// The `name` and `attributes` that the handler's span starts with, as JSON, if it has one.
    pub fn span(&self) -> Option<String> {
        self.0.span().as_ref().map(document)
    }

    /// For a span that is sampled. Until this call, no request is kept.
    pub fn record_requests(&self) {
        self.0.record_requests();
    }

    /// The span's further `attributes`, `error` and `children`, as JSON. `raised` is the name of an
    /// exception's type, and `error_kind` as for `failure`. Only the message of a `Retry` or a
    /// `Permanent` may be given.
    pub fn ended_span(
        &self,
        raised: Option<String>,
        error_kind: Option<String>,
        public_message: Option<String>,
    ) -> String {
        let raised = raised.filter(|_| self.failure(error_kind).is_some());
        document(&self.0.ended_span(raised.map(|type_name| Raised { type_name, public_message })))
    }
}

fn document(span: &SpanRecord) -> String {
    serde_json::to_string(span).expect("its keys are text")
}
