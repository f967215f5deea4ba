//! What a cluster tells its health and metrics endpoints.

use super::Cluster;
use crate::Error;
use crate::endpoints::Probe;
use crate::runtime::STUCK;
use crate::store::{Health, HealthState};

impl Cluster {
    /// The health of a controller that has kept a key waiting for too long, if there is one.
    pub(super) fn stall(&self) -> Option<Health> {
        self.controllers().iter().find_map(|state| {
            let wait = state
                .consult(|it, queue, now| it.longest_wait(queue, now))
                .filter(|it| it.time >= STUCK)?;
            let name = &state.name;
            let seconds = wait.time.as_secs();
            let cause = format!(
                "in controller {name:?}, {} has waited {seconds} s for {}",
                wait.key, wait.reason
            );
            Some(Health::new(HealthState::Stalled, Some(Error::timeout(cause))))
        })
    }
}

impl Probe for Cluster {
    fn failures(&self) -> Vec<String> {
        let mut reasons = self.live_metrics().liveness.reasons();
        for state in self.controllers() {
            let key = state.consult(|it, _, now| it.deadlock(now).map(String::from));
            reasons.extend(key.map(|key| format!(
                "every worker of controller {:?} has a handler that was cancelled over {STUCK:?} ago, such as that of {key}",
                state.name
            )));
        }
        reasons
    }

    fn not_ready_reasons(&self) -> Vec<String> {
        let Some(watches) = self.watches() else { return vec!["the cluster is closed".into()] };
        let trouble = |watch: &super::Watch| {
            // One tenant's namespace must not take the replica's webhooks from all, or stop a rollout.
            let health = Some(watch.view().health_of_served())
                .filter(|it| !it.is_current() && it.counts())?;
            let cause = health.error.map(|error| format!(": {error}")).unwrap_or_default();
            Some(format!("the watch of {watch} is {}{cause}", health.state.as_str()))
        };
        watches.iter().filter_map(trouble).chain(self.live_metrics().readiness.reasons()).collect()
    }

    fn render_metrics(&self) -> String {
        let metrics = self.live_metrics();
        // Held throughout, so that two scrapes do not add to the same gauges.
        let queues = self.queues();
        let of_queues = [&metrics.queue_depth, &metrics.queue_unfinished, &metrics.queue_longest];
        let of_watches = [&metrics.watch_objects, &metrics.watch_current, &metrics.watch_stale];
        of_queues.iter().chain(&of_watches).for_each(|gauges| gauges.reset());
        queues.all().iter().for_each(|it| it.measure(metrics));
        [&metrics.overdue_keys, &metrics.longest_wait, &metrics.daemon_objects]
            .iter()
            .for_each(|it| it.reset());
        for state in self.controllers() {
            let (overdue, wait) = state.consult(|it, queue, now| {
                (it.overdue_keys(queue, now), it.longest_wait(queue, now))
            });
            metrics
                .daemon_objects
                .with_label_values(&[&state.name])
                .add(state.daemons.count() as f64);
            metrics.overdue_keys.with_label_values(&[&state.name]).add(overdue as f64);
            metrics
                .longest_wait
                .with_label_values(&[&state.name])
                .add(wait.map_or(0.0, |it| it.time.as_secs_f64()));
        }

        // Of handles with one description, the one that is worst off comes last and counts.
        let mut watches: Vec<_> =
            self.watches().into_iter().flatten().map(|it| (it.health(), it)).collect();
        watches.sort_by_key(|(health, _)| health.state);
        for (health, watch) in watches.iter().filter(|(it, _)| it.state != HealthState::Closed) {
            let current = health.is_current();
            let stale = if current { 0.0 } else { watch.view().behind_for().as_secs_f64() };
            let values = [watch.count().unwrap_or_default() as f64, f64::from(current), stale];
            for (gauges, value) in of_watches.iter().zip(values) {
                gauges.with_label_values(&[watch.to_string()]).set(value);
            }
        }
        [&metrics.shards_held, &metrics.shard_held].iter().for_each(|gauges| gauges.reset());
        if let Some((name, owned_shards)) = &*self.owned_shards() {
            let shards = owned_shards.shards();
            metrics.shards_held.with_label_values(&[name]).set(shards.len() as f64);
            for shard in shards {
                metrics.shard_held.with_label_values(&[name, &shard.to_string()]).set(1.0);
            }
        }
        metrics.render()
    }
}
