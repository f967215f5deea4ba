//! The handle on a program's own readiness checks and metrics.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use parking_lot::Mutex;

use super::MonitoringOptions;
use super::options::positive;
use super::service::{Reservation, RunPlan, Service};
use crate::controller::HandlerError;
use crate::endpoints::{Monitor, MonitorFunction, Monitors};
use crate::{Error, Result};

/// A program's own readiness checks and metrics, which a run with `serve` adds to its endpoints.
///
/// It is set up first, and then given to [`RunOptions::monitoring`](crate::RunOptions::monitoring).
/// Clones are the same handle.
#[derive(Clone)]
pub struct Monitoring {
    readiness_timeout: Duration,
    metrics_timeout: Duration,
    /// A run holds the inner one too.
    monitors: Arc<Mutex<Arc<Monitors>>>,
}

impl Monitoring {
    /// One with no functions yet.
    pub fn new(options: MonitoringOptions) -> Result<Self> {
        Ok(Self {
            readiness_timeout: positive("readiness_timeout", options.readiness_timeout)?,
            metrics_timeout: positive("metrics_timeout", options.metrics_timeout)?,
            monitors: Arc::default(),
        })
    }

    /// Adds a check to `/readyz`. False, an error, a panic or a time-out fails that with `name`.
    pub fn readiness<Run>(
        &self,
        name: &str,
        check: impl Fn() -> Run + Send + Sync + 'static,
    ) -> Result<&Self>
    where
        Run: Future<Output = Result<bool, HandlerError>> + Send + 'static,
    {
        self.add_check(name, catching(check))
    }

    /// Adds what `render` gives, in Prometheus' text format, to `/metrics`. If it fails or runs
    /// out of time, the rest is served without it.
    pub fn metrics<Run>(&self, render: impl Fn() -> Run + Send + Sync + 'static) -> Result<&Self>
    where
        Run: Future<Output = Result<String, HandlerError>> + Send + 'static,
    {
        self.add_metrics(catching(render))
    }

    pub(crate) fn add_check(&self, name: &str, check: MonitorFunction<bool>) -> Result<&Self> {
        let description = format!("the readiness check {name:?}");
        let mut monitors = self.monitors.lock();
        let cause = if name.is_empty() {
            "its name is empty"
        } else if monitors.checks.iter().any(|it| it.description == description) {
            "another has that name"
        } else if let Some(monitors) = Arc::get_mut(&mut monitors) {
            monitors.checks.push(Monitor::new(description, check, self.readiness_timeout).into());
            return Ok(self);
        } else {
            "the run has begun"
        };
        Err(Error::invalid(format!("cannot add {description}: {cause}")))
    }

    pub(crate) fn add_metrics(&self, render: MonitorFunction<String>) -> Result<&Self> {
        let mut monitors = self.monitors.lock();
        let monitors = Arc::get_mut(&mut monitors)
            .ok_or_else(|| Error::invalid("cannot add a metrics function: the run has begun"))?;
        let description = format!("metrics function {}", monitors.metrics.len() + 1);
        monitors.metrics.push(Monitor::new(description, render, self.metrics_timeout).into());
        Ok(self)
    }
}

fn catching<T, Run>(function: impl Fn() -> Run + Send + Sync + 'static) -> MonitorFunction<T>
where
    Run: Future<Output = Result<T, HandlerError>> + Send + 'static,
{
    let function = Arc::new(function);
    Arc::new(move || {
        let function = function.clone();
        async move {
            let outcome = AssertUnwindSafe(async { function().await }).catch_unwind().await;
            let outcome = outcome.unwrap_or_else(|panic| Err(Error::from_panic(&*panic).into()));
            outcome.map_err(|error| error.to_string())
        }
        .boxed()
    })
}

impl Service for Monitoring {
    /// The end of a second run would silence the host's functions for the first.
    fn reserve(&self, _: &RunPlan<'_>) -> Result<Box<dyn Reservation>> {
        let mut monitors = self.monitors.lock();
        if Arc::get_mut(&mut monitors).is_none() {
            return Err(Error::invalid("cannot run this Monitoring: it is already running"));
        }
        Ok(Box::new(monitors.clone()))
    }
}

impl Reservation for Arc<Monitors> {
    fn monitors(&self) -> Option<&Monitors> {
        Some(self)
    }
}

impl fmt::Debug for Monitoring {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Monitoring")
    }
}
