//! Carries out scenario steps with the Rust API: see ../README.md.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use deckwatch::testing::{FakeCluster, Fault, LastFailure, Manifests};
use deckwatch::*;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Step {
    op: String,
    id: String,
    of: String,
    kind: String,
    verb: String,
    key: String,
    value: String,
    body: String,
    labels: String,
    outcome: String,
    path: PathBuf,
    name: Option<String>,
    namespace: Option<String>,
    index: Option<String>,
    indexes: BTreeMap<String, String>,
    keep: Vec<String>,
    sharing: Sharing,
    if_missing: IfMissing,
    on_lag: OnLag,
    trigger: Trigger,
    strict: bool,
    resets: bool,
    expire_history: bool,
    allow_failures: bool,
    initial: Option<bool>,
    buffer_bytes: Option<usize>,
    resync: Option<u64>,
    backoff: Option<u64>,
    requeue: Option<u64>,
    seconds: u64,
    status: u16,
    times: u32,
    failures: u32,
    when: Option<String>,
    owns: Option<String>,
    watches: Option<String>,
    map: Option<String>,
    finalizer: Option<String>,
    lease: Option<String>,
    shards: Option<u32>,
    shard_by: Option<ShardBy>,
    namespace_labels: Option<String>,
    apply: Option<String>,
    replaces: Vec<String>,
    subresource: Option<String>,
    ready: Option<String>,
    raises: String,
    failing: Option<String>,
    every: Option<u64>,
    daemon: Option<u64>,
    holds: Option<bool>,
    unnamed: bool,
    prune: bool,
    target: Option<String>,
    reason: String,
    message: String,
    r#type: Option<String>,
    owned: Option<bool>,
    adopt: Option<bool>,
    replace: Option<bool>,
    field_manager: Option<String>,
    field_validation: Option<FieldValidation>,
}

impl Step {
    fn request_options(&self) -> RequestOptions {
        let mut options = RequestOptions::default();
        options = self.namespace.iter().fold(options, RequestOptions::namespace);
        options = self.subresource.iter().fold(options, RequestOptions::subresource);
        options = self.field_manager.iter().fold(options, RequestOptions::field_manager);
        options = self.field_validation.into_iter().fold(options, RequestOptions::field_validation);
        options = self.owned.into_iter().fold(options, RequestOptions::owned);
        options = self.adopt.into_iter().fold(options, RequestOptions::adopt);
        options = self.replace.into_iter().fold(options, RequestOptions::replace);
        let patch_type = serde_json::from_value(json!(self.r#type)).ok();
        patch_type.into_iter().fold(options, RequestOptions::patch_type)
    }

    async fn act(&self, primary: Object, context: Context) -> Result<Value> {
        let options = self.request_options();
        let body: Value = serde_json::from_str(&self.body).unwrap_or_default();
        let target = match self.target.as_deref() {
            Some("primary") => Some(primary),
            text => text.map(Object::from_json).transpose()?,
        };
        Ok(match (&*self.verb, target, &self.name) {
            ("apply", ..) => json!(context.apply(&body, options).await?),
            ("get", _, Some(it)) => json!(context.get(&self.kind, it, options).await?),
            ("condition", ..) => {
                let condition = Condition::new(self.r#type.clone().unwrap(), self.holds);
                json!(
                    context
                        .condition(condition.reason(&self.reason).message(&self.message))
                        .await?
                )
            }
            ("prune", kept, _) => {
                kept.iter().try_for_each(|it| context.keep(it))?;
                json!(context.prune().await?)
            }
            ("create", ..) => json!(context.create(&body, options).await?),
            ("status", ..) => json!(context.status_with(&body, options).await?),
            ("patch", Some(it), _) => json!(context.patch_object(&it, &body, options).await?),
            ("patch", _, Some(it)) => json!(context.patch(&self.kind, it, &body, options).await?),
            ("patch", ..) => {
                json!(context.send(Verb::Patch, None, None, self.body.clone(), options).await?)
            }
            ("delete", Some(it), _) => json!(context.delete_object(&it, options).await?),
            ("delete", _, Some(it)) => json!(context.delete(&self.kind, it, options).await?),
            _ => {
                let level = self.r#type.as_deref().unwrap_or("Normal").parse()?;
                json!(context.event(&self.reason, &self.message, level).await?)
            }
        })
    }
}

/// A `context` step that waits for its handler.
type Pending = Arc<Mutex<Option<(Step, oneshot::Sender<Result<Value>>)>>>;

type Calls = Arc<Mutex<Vec<Value>>>;

/// The watches and subscriptions each come with whether they are strict.
#[derive(Default)]
struct Handles {
    watches: HashMap<String, (Watch, bool)>,
    subscriptions: HashMap<String, (Subscription, bool)>,
    sources: HashMap<String, Feed>,
    queues: HashMap<String, Queue>,
    turns: HashMap<String, Work>,
    runs: HashMap<String, (oneshot::Sender<()>, JoinHandle<Result<()>>)>,
    controllers: HashMap<String, Controller>,
    calls: Calls,
    pending: Pending,
}

struct Driver {
    fake: FakeCluster,
    cluster: Cluster,
    held: Handles,
}

impl Driver {
    fn start(options: ConnectOptions) -> Result<Self> {
        let fake = FakeCluster::start()?;
        let cluster = fake.connect(options)?;
        Ok(Self { fake, cluster, held: Handles::default() })
    }

    async fn perform(&mut self, step: Step) -> Result<Value> {
        let Self { fake, cluster, held } = self;
        let id = step.id.clone();
        let seconds = Duration::from_secs(step.seconds);
        let watch = || &held.watches[&id].0;
        let fitting = |mut objects: Vec<Object>| {
            objects.retain(|it| fits(it, held.watches[&id].1));
            objects
        };
        let name = step.name.as_deref();
        let namespace = step.namespace.as_deref();
        match step.op.as_str() {
            "start" => {
                fake.close();
                let options = ConnectOptions::default().sharing(step.sharing);
                *self = Self::start(name.into_iter().fold(options, ConnectOptions::name))?;
            }
            "load" => {
                let mut manifests = Manifests::default();
                manifests.add_path(&step.path)?;
                fake.load(manifests)?;
            }
            "disconnect" => fake.disconnect(),
            "reconnect" => fake.reconnect(step.expire_history),
            "fail" => fake.fail(&step.verb, &step.kind, Fault::new(step.status, step.times))?,
            "advance" => fake.advance(seconds).await?,
            "settle" if step.allow_failures => fake.settle_allowing_failures(None).await?,
            "settle" => fake.settle(None).await?,
            "failures" => {
                let told = |it: LastFailure| {
                    json!({
                        "controller": it.controller, "key": it.key, "message": it.message,
                        "permanent": it.is_permanent,
                    })
                };
                return Ok(fake.failures().into_iter().map(told).collect());
            }
            "objects" => return Ok(fake.objects(&step.kind)?.into()),
            "requests" => {
                let all = fake.take_requests().into_iter();
                let told =
                    all.map(|it| json!({ "verb": it.verb, "kind": it.kind, "status": it.status }));
                return Ok(told.collect());
            }
            "explain" => {
                let told = |it: UpstreamWatch| {
                    let labels = it.query.labels.to_string();
                    json!({ "labels": labels, "objects": it.objects, "handles": it.handles.len() })
                };
                return Ok(cluster.explain().into_iter().map(told).collect());
            }
            "union" => {
                let union = step.labels.parse::<Selector>()?.union(&step.value.parse()?);
                return Ok(json!(union.to_string()));
            }
            "watch" => {
                let mut options =
                    WatchOptions::default().labels(&step.labels).if_missing(step.if_missing);
                options = step.namespace.into_iter().fold(options, WatchOptions::namespace);
                options = step.shard_by.into_iter().fold(options, WatchOptions::shard_by);
                options =
                    step.namespace_labels.iter().fold(options, WatchOptions::namespace_labels);
                options = step.keep.into_iter().fold(options, WatchOptions::keep);
                options = step.indexes.into_iter().fold(options, |all, it| all.index(it.0, it.1));
                held.watches.insert(id, (cluster.watch(&step.kind, options)?, step.strict));
            }
            "source" => {
                let feed = Feed::new(&step.key)?;
                let options = SourceOptions::default();
                let options =
                    step.indexes.into_iter().fold(options, |all, it| all.index(it.0, it.1));
                held.watches.insert(id.clone(), (feed.watch(options)?, step.strict));
                held.sources.insert(id, feed);
            }
            "put" => held.sources[&id].put(&step.body)?,
            "reset" => held.sources[&id].reset(&step.body)?,
            "remove" => held.sources[&id].remove(&step.key)?,
            "synced" => watch().synced(None).await?,
            "list" => return Ok(json!(fitting(watch().list(namespace, &step.labels.parse()?)?))),
            "get" => {
                let found = watch().get(name.unwrap(), namespace)?;
                return Ok(json!(fitting(Vec::from_iter(found)).first()));
            }
            "lookup" => {
                return Ok(json!(fitting(watch().lookup(&step.index.unwrap(), &step.value)?)));
            }
            "size" if held.watches[&id].1 => {
                return Ok(json!(fitting(watch().list(None, &Selector::default())?).len()));
            }
            "size" => return Ok(json!(watch().count()?)),
            "health" => return Ok(json!(watch().health().state.as_str())),
            "subscribe" => {
                let mut options =
                    SubscribeOptions::default().resets(step.resets).on_lag(step.on_lag);
                options = step.initial.into_iter().fold(options, SubscribeOptions::initial);
                options =
                    step.buffer_bytes.into_iter().fold(options, SubscribeOptions::buffer_bytes);
                options = duration(step.resync).fold(options, SubscribeOptions::resync);
                let (watch, strict) = &held.watches[&step.of];
                held.subscriptions.insert(id, (watch.subscribe(options)?, *strict));
            }
            "next" => {
                let (subscription, strict) = &held.subscriptions[&id];
                while let Some(event) = subscription.take_one()? {
                    if let Some(event) = event.restricted(|it| fits(it, *strict)) {
                        return Ok(told(&event));
                    }
                }
            }
            "write" => {
                let resource = cluster.resource(&step.kind, namespace);
                let options = step.request_options();
                return Ok(json!(
                    resource.send(step.verb.parse()?, name, step.body, options).await?
                ));
            }
            "rewrite" => {
                let cached = watch().get(name.unwrap(), namespace)?;
                let resource = cluster.resource(&step.kind, None);
                return Ok(json!(resource.replace(&cached, RequestOptions::default()).await?));
            }
            "queue" => {
                let options =
                    duration(step.backoff).fold(QueueOptions::default(), QueueOptions::backoff);
                held.queues.insert(id.clone(), cluster.queue(&id, options)?);
            }
            "add" => held.queues[&id].add(&step.key, seconds)?,
            "feed" => {
                let watch = &held.watches[&step.of].0;
                let when = step.when.map(labelled);
                held.queues[&id].feed(watch, when, FeedOptions::default())?;
            }
            "take" => {
                if let Some(work) = held.queues[&id].take()? {
                    let events: Value = work.events().map(told).collect();
                    let turn =
                        json!({ "key": work.key(), "attempt": work.attempt(), "events": events });
                    held.turns.insert(work.key().to_owned(), work);
                    return Ok(turn);
                }
            }
            "finish" => match (held.turns.remove(&step.key).unwrap(), step.outcome.as_str()) {
                (work, "retry") => work.retry(),
                (work, "requeue") => work.requeue(seconds),
                (work, _) => work.done(),
            },
            "controller" => self.control(step).await?,
            "context" => {
                let (key, (answer, answered)) = (step.key.clone(), oneshot::channel());
                *held.pending.lock() = Some((step, answer));
                held.controllers[&id].enqueue(&key, Duration::ZERO)?;
                return answered.await.unwrap();
            }
            "calls" => return Ok(held.calls.lock().drain(..).collect()),
            "stop" => {
                let (stop, run) = held.runs.remove(&id).unwrap();
                drop(stop);
                run.await.unwrap()?;
            }
            "close" => match (held.subscriptions.get(&id), held.queues.get(&id)) {
                (Some((subscription, _)), _) => subscription.close(),
                (_, Some(queue)) => queue.close(),
                _ => watch().close(),
            },
            other => panic!("no such step: {other}"),
        }
        Ok(Value::Null)
    }

    async fn control(&mut self, step: Step) -> Result<()> {
        let watch = |id: &String| &self.held.watches[id].0;
        let strict = self.held.watches[&step.of].1;
        let handler = |name| {
            handler(name, strict, step.clone(), self.held.calls.clone(), self.held.pending.clone())
        };
        let mut options = ControllerOptions::default().workers(1).trigger(step.trigger);
        options =
            (!step.unnamed).then_some(&step.id).into_iter().fold(options, ControllerOptions::name);
        options = step.ready.iter().fold(options, ControllerOptions::ready);
        options = step.replaces.iter().fold(options, ControllerOptions::replaces);
        options =
            step.when.clone().map(labelled).into_iter().fold(options, ControllerOptions::when);
        options = duration(step.backoff).fold(options, ControllerOptions::backoff);
        let controller = self.cluster.controller(watch(&step.of), options)?;
        controller.reconcile(handler("reconcile"))?;
        if let Some(name) = &step.finalizer {
            controller.finalize(name, handler("finalize"))?;
        }
        if let Some(period) = duration(step.every).next() {
            controller.every(period, handler("timer"))?;
        }
        if let Some(pause) = duration(step.daemon).next() {
            controller.daemon(daemon(step.clone(), pause, self.held.calls.clone()))?;
        }
        if let Some(owned) = &step.owns {
            controller.owns(watch(owned))?;
        }
        if let Some(other) = &step.watches {
            let relation = match step.map {
                Some(label) => Relation::Mapped(Mapper::new(move |it| {
                    it.label(&label).map(String::from).into_iter().collect()
                })),
                None => Relation::Index(step.index.unwrap()),
            };
            controller.watches(watch(other), relation, None)?;
        }
        let options = step.lease.into_iter().fold(RunOptions::default(), RunOptions::lease);
        let options = step.shards.into_iter().fold(options, RunOptions::shards);
        self.held.controllers.insert(step.id.clone(), controller.clone());
        let (cluster, (stop, stopped)) = (self.cluster.clone(), oneshot::channel());
        let shutdown = async { stopped.await.unwrap_or_default() };
        let run = tokio::spawn(async move { cluster.run(&[controller], options, shutdown).await });
        // `settle` cannot know of a run that has not been polled yet.
        tokio::task::yield_now().await;
        self.held.runs.insert(step.id, (stop, run));
        Ok(())
    }
}

fn handler(
    name: &'static str,
    strict: bool,
    step: Step,
    calls: Calls,
    pending: Pending,
) -> Handler {
    let decode = move |object: &Object| match fits(object, strict) {
        true => Ok(object.clone()),
        false => Err(Error::new(ErrorKind::Invalid, "data.size is no integer")),
    };
    Handler::decoding(decode, move |object, context| {
        let step = step.clone();
        let calls = calls.clone();
        let pending = pending.lock().take_if(|(it, _)| it.id == step.id && it.key == context.key());
        async move {
            if let Some((step, answer)) = pending {
                drop(answer.send(step.act(object, context).await));
                return Ok(Next::Done);
            }
            calls.lock().push(step.call(name, &object, &context));
            step.fail(name, &context)?;
            if let Some(body) = step.apply {
                context
                    .apply(&serde_json::from_str::<Value>(&body)?, RequestOptions::default())
                    .await?;
            }
            if step.prune {
                context.prune().await?;
            }
            Ok(duration(step.requeue).next().map_or(Next::Done, Next::Requeue))
        }
    })
}

fn daemon(step: Step, pause: Duration, calls: Calls) -> Handler {
    /// Cancellation drops the future.
    struct Farewell(Value, Context, Calls);
    impl Drop for Farewell {
        fn drop(&mut self) {
            self.2.lock().extend(self.1.is_cancelled().then(|| self.0.take()));
        }
    }
    Handler::new(move |object, context| {
        let step = step.clone();
        let farewell = Farewell(step.call("cancelled", &object, &context), context, calls.clone());
        async move {
            let farewell = farewell;
            let Farewell(_, context, calls) = &farewell;
            loop {
                calls.lock().push(step.call("daemon", &context.latest(), context));
                step.fail("daemon", context)?;
                context.sleep(pause).await?;
            }
        }
    })
}

impl Step {
    fn call(&self, handler: &str, object: &Object, context: &Context) -> Value {
        let cause =
            |it: Cause| json!({ "type": it.of_type.as_str(), "kind": it.kind, "key": it.key });
        json!({
            "controller": self.id, "handler": handler, "key": context.key(), "attempt": context.attempt(),
            "object": object, "causes": Value::from_iter(context.causes().into_iter().map(cause)),
        })
    }

    fn fail(&self, handler: &str, context: &Context) -> Result<(), HandlerError> {
        if context.attempt() > self.failures
            || self.failing.as_ref().is_some_and(|it| it != handler)
        {
            return Ok(());
        }
        Err(match &*self.raises {
            "retry" => Retry::new("not yet").after(Duration::from_secs(self.seconds)).into(),
            "permanent" => Permanent::new("InvalidSpec", "it cannot work").into(),
            _ => "the scenario asks for a failure".into(),
        })
    }
}

fn duration(seconds: Option<u64>) -> impl Iterator<Item = Duration> {
    seconds.map(Duration::from_secs).into_iter()
}

fn labelled(label: String) -> Filter {
    Filter::new(move |event| event.object().is_some_and(|it| it.label(&label).is_some()))
}

fn fits(object: &Object, strict: bool) -> bool {
    let is_sized =
        |it: Value| it["data"]["size"].as_str().is_some_and(|it| it.parse::<u64>().is_ok());
    !strict || object.decode().is_ok_and(is_sized)
}

fn told(event: &Event) -> Value {
    json!({
        "type": event.kind().as_str(), "key": event.key(), "object": event.object(),
        "old": event.old(), "initial": event.is_initial(), "missed": event.is_missed(),
    })
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), HandlerError> {
    let mut driver = Driver::start(ConnectOptions::default())?;
    while let Some(line) = tokio::task::spawn_blocking(|| std::io::stdin().lines().next()).await? {
        let reply = match driver.perform(serde_json::from_str(&line?)?).await {
            Ok(value) => json!({ "value": value }),
            Err(error) => json!({ "error": {
                "kind": error.kind().as_str(), "status": error.status(),
                "reason": error.reason(), "message": error.to_string(),
            }}),
        };
        println!("{reply}");
    }
    Ok(())
}
