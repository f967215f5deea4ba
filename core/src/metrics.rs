//! The counters and gauges of one cluster, under the names that controller-runtime gives them.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;
use prometheus::core::Collector;
use prometheus::{
    GaugeVec, HistogramOpts, HistogramVec, IntCounterVec, Opts, Registry, TextEncoder,
};

use crate::runtime::WeakList;

const RESULTS: [&str; 3] = ["success", "error", "requeue_after"];

pub(crate) struct Metrics {
    registry: Registry,
    /// How many open queues and controllers have each name.
    names: Mutex<HashMap<String, usize>>,
    pub liveness: Alerts,
    pub readiness: Alerts,
    pub overdue_keys: GaugeVec,
    pub longest_wait: GaugeVec,
    pub requests: IntCounterVec,
    pub leader: GaugeVec,
    pub shard_count: GaugeVec,
    pub shard_replicas: GaugeVec,
    pub shards_held: GaugeVec,
    pub shard_held: GaugeVec,
    pub reviews: IntCounterVec,
    pub review_time: HistogramVec,
    pub queue_depth: GaugeVec,
    pub queue_adds: IntCounterVec,
    pub queue_retries: IntCounterVec,
    pub queue_wait: HistogramVec,
    pub queue_work: HistogramVec,
    pub queue_unfinished: GaugeVec,
    pub queue_longest: GaugeVec,
    pub reconciles: IntCounterVec,
    pub reconcile_errors: IntCounterVec,
    pub reconcile_timeouts: IntCounterVec,
    pub reconcile_time: HistogramVec,
    pub timer_runs: IntCounterVec,
    pub daemon_runs: IntCounterVec,
    pub daemon_objects: GaugeVec,
    pub active_workers: GaugeVec,
    pub max_workers: GaugeVec,
    pub watch_objects: GaugeVec,
    pub watch_current: GaugeVec,
    pub watch_stale: GaugeVec,
}

/// The reasons why a probe fails, each for as long as it is held.
#[derive(Default)]
pub(crate) struct Alerts(Mutex<WeakList<String>>);

impl Alerts {
    #[must_use]
    pub(crate) fn raise(&self, reason: String) -> Arc<String> {
        let reason = Arc::new(reason);
        self.0.lock().push(&reason);
        reason
    }

    pub(crate) fn reasons(&self) -> Vec<String> {
        self.0.lock().all().iter().map(ToString::to_string).collect()
    }
}

/// The series of a queue or controller. They go with the last of that name.
pub(crate) struct Series(Arc<Metrics>, String);

impl Drop for Series {
    fn drop(&mut self) {
        let Self(metrics, name) = self;
        let mut names = metrics.names.lock();
        if names.get_mut(name).is_some_and(|count| std::mem::replace(count, *count - 1) == 1) {
            names.remove(name);
            metrics.remove_series(name);
        }
    }
}

const SECONDS: [f64; 14] =
    [1e-4, 1e-3, 5e-3, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1., 5., 10., 60., 600.];

fn registered<C: Collector + Clone + 'static>(
    registry: &Registry,
    made: prometheus::Result<C>,
) -> C {
    let registered = made.and_then(|it| registry.register(Box::new(it.clone())).map(|()| it));
    registered.expect("the names below are valid and distinct")
}

impl Default for Metrics {
    fn default() -> Self {
        let registry = Registry::new();
        let counter = |name, help, labels| {
            registered(&registry, IntCounterVec::new(Opts::new(name, help), labels))
        };
        let gauge = |name, help, labels| {
            registered(&registry, GaugeVec::new(Opts::new(name, help), labels))
        };
        let timer = |name, help, labels| {
            let options = HistogramOpts::new(name, help).buckets(SECONDS.into());
            registered(&registry, HistogramVec::new(options, labels))
        };
        let queue = &["controller", "name"][..];
        let controller = &["controller"][..];
        let watch = &["watch"][..];
        Self {
            requests: counter(
                "rest_client_requests_total",
                "Requests made.",
                &["code", "host", "method"][..],
            ),
            leader: gauge("leader_election_master_status", "1 on the leader.", &["name"][..]),
            shard_count: gauge("deckwatch_shards", "Shards in all.", &["name"][..]),
            shard_replicas: gauge("deckwatch_shard_replicas", "Live replicas.", &["name"][..]),
            shards_held: gauge(
                "deckwatch_shards_held",
                "Shards that this replica works on.",
                &["name"][..],
            ),
            shard_held: gauge(
                "deckwatch_shard_held",
                "1 for each of them.",
                &["name", "shard"][..],
            ),
            reviews: counter(
                "controller_runtime_webhook_requests_total",
                "Admission requests answered.",
                &["code", "webhook"][..],
            ),
            review_time: timer(
                "controller_runtime_webhook_latency_seconds",
                "Time per admission request.",
                &["webhook"][..],
            ),
            queue_depth: gauge("workqueue_depth", "Keys that wait for a worker.", queue),
            queue_adds: counter("workqueue_adds_total", "Keys queued.", queue),
            queue_retries: counter("workqueue_retries_total", "Keys put off until later.", queue),
            queue_wait: timer("workqueue_queue_duration_seconds", "Time in the queue.", queue),
            queue_work: timer("workqueue_work_duration_seconds", "Time with a worker.", queue),
            queue_unfinished: gauge(
                "workqueue_unfinished_work_seconds",
                "Total age of running work.",
                queue,
            ),
            queue_longest: gauge(
                "workqueue_longest_running_processor_seconds",
                "Age of the oldest running work.",
                queue,
            ),
            reconciles: counter(
                "controller_runtime_reconcile_total",
                "Reconciles ended.",
                &["controller", "result"][..],
            ),
            reconcile_errors: counter(
                "controller_runtime_reconcile_errors_total",
                "Reconciles that failed.",
                controller,
            ),
            reconcile_timeouts: counter(
                "controller_runtime_reconcile_timeouts_total",
                "Reconciles that ran out of time.",
                controller,
            ),
            reconcile_time: timer(
                "controller_runtime_reconcile_time_seconds",
                "Time per reconcile.",
                controller,
            ),
            timer_runs: counter(
                "deckwatch_timer_total",
                "Calls of timers that ended.",
                &["controller", "result"][..],
            ),
            daemon_runs: counter(
                "deckwatch_daemon_total",
                "Daemons that ended by themselves.",
                &["controller", "result"][..],
            ),
            daemon_objects: gauge("deckwatch_daemon_objects", "Objects with daemons.", controller),
            active_workers: gauge(
                "controller_runtime_active_workers",
                "Reconciles running.",
                controller,
            ),
            max_workers: gauge(
                "controller_runtime_max_concurrent_reconciles",
                "Workers.",
                controller,
            ),
            overdue_keys: gauge(
                "deckwatch_overdue_keys",
                "Keys that have been due for over a minute.",
                controller,
            ),
            longest_wait: gauge(
                "deckwatch_longest_wait_seconds",
                "How long the first of the waiting keys has been due.",
                controller,
            ),
            watch_objects: gauge("deckwatch_watch_objects", "Objects cached.", watch),
            watch_current: gauge("deckwatch_watch_current", "1 if the cache is current.", watch),
            watch_stale: gauge(
                "deckwatch_watch_stale_seconds",
                "How long the cache has not been current.",
                watch,
            ),
            registry,
            names: Mutex::default(),
            liveness: Alerts::default(),
            readiness: Alerts::default(),
        }
    }
}

impl Metrics {
    /// A series that starts at zero lets an alert see its first rise.
    pub(crate) fn declare_controller(&self, name: &str, workers: usize) {
        for result in RESULTS {
            for runs in [&self.reconciles, &self.timer_runs, &self.daemon_runs] {
                runs.with_label_values(&[name, result]);
            }
        }
        self.reconcile_errors.with_label_values(&[name]);
        self.reconcile_timeouts.with_label_values(&[name]);
        self.reconcile_time.with_label_values(&[name]);
        self.active_workers.with_label_values(&[name]);
        self.max_workers.with_label_values(&[name]).set(workers as f64);
    }

    pub(crate) fn keep_series(self: &Arc<Self>, name: &str) -> Series {
        *self.names.lock().entry(name.to_owned()).or_default() += 1;
        Series(self.clone(), name.to_owned())
    }

    /// A plain queue lacks some of these.
    fn remove_series(&self, name: &str) {
        for result in RESULTS {
            for runs in [&self.reconciles, &self.timer_runs, &self.daemon_runs] {
                _ = runs.remove_label_values(&[name, result]);
            }
        }
        _ = [
            self.queue_adds.remove_label_values(&[name, name]),
            self.queue_retries.remove_label_values(&[name, name]),
            self.queue_wait.remove_label_values(&[name, name]),
            self.queue_work.remove_label_values(&[name, name]),
            self.reconcile_errors.remove_label_values(&[name]),
            self.reconcile_timeouts.remove_label_values(&[name]),
            self.reconcile_time.remove_label_values(&[name]),
            self.active_workers.remove_label_values(&[name]),
            self.max_workers.remove_label_values(&[name]),
        ];
    }

    /// Prometheus' text format.
    pub(crate) fn render(&self) -> String {
        TextEncoder::new().encode_to_string(&self.registry.gather()).unwrap_or_default()
    }
}
