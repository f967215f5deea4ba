// Written by `make bindings` from the declarations in core/src. Do not edit.

namespace Deckwatch.Interop;

internal sealed class NativeCheck(object? handle) : NativeHandle(handle)
{
    public NativeFakeCluster Fake() => new NativeFakeCluster(Call(["fake"]));
    public NativeCluster OperatorCluster() => new NativeCluster(Call(["operator_cluster"]));
    public NativeCluster UserCluster() => new NativeCluster(Call(["user_cluster"]));
    public bool LogsFailures() => (bool)Call(["logs_failures"])!;
    public Pending<string> Run() => new(new(Call(["run"])), it => (string)it!);
}

internal sealed class NativeCluster(object? handle) : NativeHandle(handle)
{
    public string Home() => (string)Call(["home"])!;
    public string Health() => (string)Call(["health"])!;
    public string[] NotLiveReasons() => Array.ConvertAll((object?[])Call(["not_live_reasons"])!, it => (string)it!);
    public string[] NotReadyReasons() => Array.ConvertAll((object?[])Call(["not_ready_reasons"])!, it => (string)it!);
    public string Explain() => (string)Call(["explain"])!;
    public string Metrics() => (string)Call(["metrics"])!;
    public NativeWatch Watch(string @kind, string @options) => new NativeWatch(Call(["watch", @kind, @options]));
    public NativeResource Resource(string @kind, string? @namespace) => new NativeResource(Call(["resource", @kind, @namespace]));
    public NativeQueue Queue(string @name, string @options) => new NativeQueue(Call(["queue", @name, @options]));
    public NativeController Controller(NativeWatch @primary, NativeCalls? @filter, string @options) => new NativeController(Call(["controller", @primary, @filter, @options]));
    public Pending<object?> Run(NativeService[] @services, string @options) => new(new(Call(["run", @services, @options])), it => it);
    public Pending<object?> RunHosted(NativeService[] @services, NativeWatch[] @injected, string @options) => new(new(Call(["run_hosted", @services, @injected, @options])), it => it);
    public Pending<object?> LeaseChanged(long @seen) => new(new(Call(["lease_changed", @seen])), it => it);
    public NativeLeadership Leader(string @lease, string @options) => new NativeLeadership(Call(["leader", @lease, @options]));
    public void Close() => Call(["close"]);
    public bool IsDescribing() => (bool)Call(["is_describing"])!;
    public void Define(string @version) => Call(["define", @version]);
}

internal sealed class NativeService(object? handle) : NativeHandle(handle)
{
}

internal sealed class NativeLeadership(object? handle) : NativeHandle(handle)
{
    public Pending<object?> Won() => new(new(Call(["won"])), it => it);
    public bool IsLeading() => (bool)Call(["is_leading"])!;
    public Pending<object?> Lost() => new(new(Call(["lost"])), it => it);
    public Pending<object?> Release() => new(new(Call(["release"])), it => it);
}

internal sealed class NativeInvocation(object? handle) : NativeHandle(handle)
{
    public int? ExitCode() => Call(["exit_code"]) is { } it ? (int)(long)it! : null;
    public string ProgramFile() => (string)Call(["program_file"])!;
    public string ProgramFunction() => (string)Call(["program_function"])!;
    public bool PrintsManifests() => (bool)Call(["prints_manifests"])!;
    public bool ChoosesLogs() => (bool)Call(["chooses_logs"])!;
    public bool ShowsLevel(string @level) => (bool)Call(["shows_level", @level])!;
    public void WriteLog(string @level, string @message, string @fields, string? @trace) => Call(["write_log", @level, @message, @fields, @trace]);
    public NativeCluster OpenCluster() => new NativeCluster(Call(["open_cluster"]));
    public void Stop() => Call(["stop"]);
    public Pending<object?> Overdue() => new(new(Call(["overdue"])), it => it);
    public void Finish() => Call(["finish"]);
    public void Close() => Call(["close"]);
}

internal sealed class NativeContext(object? handle) : NativeHandle(handle)
{
    public string Controller() => (string)Call(["controller"])!;
    public string Id() => (string)Call(["id"])!;
    public NativeCauseFields[] Causes() => Array.ConvertAll((object?[])Call(["causes"])!, it => NativeCauseFields.Of((object?[])it!));
    public NativeRow Latest() => (NativeRow)Call(["latest"])!;
    public string Key() => (string)Call(["key"])!;
    public int Attempt() => (int)(long)Call(["attempt"])!;
    public bool IsCancelled() => (bool)Call(["is_cancelled"])!;
    public string? Failure(string? @errorKind) => Call(["failure", @errorKind]) is { } it ? (string)it! : null;
    public Pending<NativeRow> Apply(string @body, string @options) => new(new(Call(["apply", @body, @options])), it => (NativeRow)it!);
    public Pending<object?> Prune() => new(new(Call(["prune"])), it => it);
    public void Keep(string @child) => Call(["keep", @child]);
    public void NoteBadBody() => Call(["note_bad_body"]);
    public Pending<NativeRow> Create(string @body, string @options) => new(new(Call(["create", @body, @options])), it => (NativeRow)it!);
    public Pending<NativeRow> Patch(string @patch, string @options) => new(new(Call(["patch", @patch, @options])), it => (NativeRow)it!);
    public Pending<NativeRow> PatchNamed(string @kind, string @name, string @patch, string @options) => new(new(Call(["patch_named", @kind, @name, @patch, @options])), it => (NativeRow)it!);
    public Pending<NativeRow> PatchObject(string @target, string @patch, string @options) => new(new(Call(["patch_object", @target, @patch, @options])), it => (NativeRow)it!);
    public Pending<NativeRow?> DeleteNamed(string @kind, string @name, string @options) => new(new(Call(["delete_named", @kind, @name, @options])), it => it is { } itItem ? (NativeRow)itItem! : null);
    public Pending<NativeRow?> DeleteObject(string @target, string @options) => new(new(Call(["delete_object", @target, @options])), it => it is { } itItem ? (NativeRow)itItem! : null);
    public Pending<NativeRow> Status(NativeStatusBody @status, string @options) => new(new(Call(["status", @status, @options])), it => (NativeRow)it!);
    public Pending<NativeRow> Condition(string @type, bool? @status, string? @reason, string? @message) => new(new(Call(["condition", @type, @status, @reason, @message])), it => (NativeRow)it!);
    public Pending<NativeRow?> Get(string @kind, string @name, string @options) => new(new(Call(["get", @kind, @name, @options])), it => it is { } itItem ? (NativeRow)itItem! : null);
    public Pending<object?> Sleep(double @time) => new(new(Call(["sleep", @time])), it => it);
    public Pending<object?> Event(string @reason, string @message, string @type) => new(new(Call(["event", @reason, @message, @type])), it => it);
    public string? Span() => Call(["span"]) is { } it ? (string)it! : null;
    public void RecordRequests() => Call(["record_requests"]);
    public string EndedSpan(string? @raised, string? @errorKind, string? @publicMessage) => (string)Call(["ended_span", @raised, @errorKind, @publicMessage])!;
}

internal sealed class NativeController(object? handle) : NativeHandle(handle)
{
    public string Name() => (string)Call(["name"])!;
    public NativeService Service() => new NativeService(Call(["service"]));
    public void Reconcile(NativeCalls @handler) => Call(["reconcile", @handler]);
    public void AddFinalizer(string @name, NativeCalls @handler) => Call(["add_finalizer", @name, @handler]);
    public void Every(double @period, NativeCalls @handler) => Call(["every", @period, @handler]);
    public void Daemon(NativeCalls @handler) => Call(["daemon", @handler]);
    public void Owns(NativeWatch @watch, NativeCalls? @filter) => Call(["owns", @watch, @filter]);
    public void Watches(NativeWatch @watch, string? @index, NativeCalls? @map, NativeCalls? @filter) => Call(["watches", @watch, @index, @map, @filter]);
    public void Needs(string @resource, string[] @verbs, string? @namespace) => Call(["needs", @resource, @verbs, @namespace]);
    public void Enqueue(string @key, double @after) => Call(["enqueue", @key, @after]);
}

internal sealed class NativeWebhooks(object? handle) : NativeHandle(handle)
{
    public NativeService Service() => new NativeService(Call(["service"]));
    public void Route(string @path, bool @mutates, string? @kind, NativeCalls @handler) => Call(["route", @path, @mutates, @kind, @handler]);
    public void Convert(string @path, string @kind, NativeCalls @handler) => Call(["convert", @path, @kind, @handler]);
}

internal sealed class NativeCalls(object? handle) : NativeHandle(handle)
{
    public Pending<object?> Ready() => new(new(Call(["ready"])), it => it);
    public NativeCallMessage[] Take() => Array.ConvertAll((object?[])Call(["take"])!, it => NativeCallMessage.Of((object?[])it!));
    public void AnswerHandled(long @id, double? @requeueAfter, string? @unused) => Call(["answer_handled", @id, @requeueAfter, @unused]);
    public void AnswerRetry(long @id, string @message, double? @after) => Call(["answer_retry", @id, @message, @after]);
    public void AnswerPermanent(long @id, string @reason, string @message) => Call(["answer_permanent", @id, @reason, @message]);
    public void AnswerMisfit(long @id) => Call(["answer_misfit", @id]);
    public void AnswerVerdicts(long @id, bool[] @verdicts) => Call(["answer_verdicts", @id, @verdicts]);
    public void AnswerKeys(long @id, string[][] @keys) => Call(["answer_keys", @id, @keys]);
    public void AnswerJson(long @id, string @text) => Call(["answer_json", @id, @text]);
    public void AnswerUnwritable(long @id, string @cause) => Call(["answer_unwritable", @id, @cause]);
    public void AnswerText(long @id, string @text) => Call(["answer_text", @id, @text]);
    public void Fail(long @id, string @raised) => Call(["fail", @id, @raised]);
    public void Pause() => Call(["pause"]);
    public void Resume() => Call(["resume"]);
}

internal sealed class NativeGroups(object? handle) : NativeHandle(handle)
{
    public NativeRow[] Changed(bool @isRead) => Array.ConvertAll((object?[])Call(["changed", @isRead])!, it => (NativeRow)it!);
    public void Assign(long[][] @groups) => Call(["assign", @groups]);
    public long[] Unused() => Array.ConvertAll((object?[])Call(["unused"])!, it => (long)it!);
    public long[] All() => Array.ConvertAll((object?[])Call(["all"])!, it => (long)it!);
    public int Count() => (int)(long)Call(["count"])!;
    public bool Has(long @group) => (bool)Call(["has", @group])!;
    public NativeBatch Members(long @group) => NativeBatch.Of((object?[])Call(["members", @group])!);
    public void WaitForKind() => Call(["wait_for_kind"]);
    public NativeGroupChanges Follow() => new NativeGroupChanges(Call(["follow"]));
    public void Close() => Call(["close"]);
}

internal sealed class NativeGroupChanges(object? handle) : NativeHandle(handle)
{
    public Pending<object?> Ready(double? @timeout) => new(new(Call(["ready", @timeout])), it => it);
    public long? Take() => Call(["take"]) is { } it ? (long)it! : null;
    public void Close() => Call(["close"]);
}

internal sealed class NativeLibrary(object? handle) : NativeHandle(handle)
{
    public NativeCheck NewCheck(string @sources, NativeCalls @operate, NativeCalls @scenario, NativeCalls? @invariant, NativeCalls? @resetOutside, NativeCalls? @describeOutside, string @options) => new NativeCheck(Call(["new_check", @sources, @operate, @scenario, @invariant, @resetOutside, @describeOutside, @options]));
    public NativeCluster Connect(string @options) => new NativeCluster(Call(["connect", @options]));
    public NativeInvocation Invoke(string @language, string[] @words) => new NativeInvocation(Call(["invoke", @language, @words]));
    public NativeWebhooks NewWebhooks(string @options) => new NativeWebhooks(Call(["new_webhooks", @options]));
    public string Crd(string @versions) => (string)Call(["crd", @versions])!;
    public string KindName(string @apiVersion, string @kind, string? @plural) => (string)Call(["kind_name", @apiVersion, @kind, @plural])!;
    public NativeCalls NewCalls() => new NativeCalls(Call(["new_calls"]));
    public Pending<object?> LogsReady() => new(new(Call(["logs_ready"])), it => it);
    public string TakeLogs() => (string)Call(["take_logs"])!;
    public string ParseSelector(string @selection) => (string)Call(["parse_selector", @selection])!;
    public bool SelectorMatches(string @text, string @labels) => (bool)Call(["selector_matches", @text, @labels])!;
    public bool SelectorContains(string @one, string @other) => (bool)Call(["selector_contains", @one, @other])!;
    public string SelectorUnion(string @one, string @other) => (string)Call(["selector_union", @one, @other])!;
    public string ParseQuery(string @parts) => (string)Call(["parse_query", @parts])!;
    public bool QueryContains(string @one, string @other) => (bool)Call(["query_contains", @one, @other])!;
    public string QueryUnion(string @one, string @other) => (string)Call(["query_union", @one, @other])!;
    public string? Restricted(string @kind, bool @fitted, bool @fits) => Call(["restricted", @kind, @fitted, @fits]) is { } it ? (string)it! : null;
    public void CheckTypedPatch(string @full, string @chosen) => Call(["check_typed_patch", @full, @chosen]);
    public string FormatDuration(long @nanoseconds) => (string)Call(["format_duration", @nanoseconds])!;
    public long ParseDuration(string @text) => (long)Call(["parse_duration", @text])!;
    public NativeMonitoring NewMonitoring(string @options) => new NativeMonitoring(Call(["new_monitoring", @options]));
    public NativeFakeCluster StartFake(string @options) => new NativeFakeCluster(Call(["start_fake", @options]));
    public NativeNotifier BlockingNotifier() => new NativeNotifier(Call(["blocking_notifier"]));
    public NativeWatch Poll(NativeCalls @fetch, string @key, double @every, string @options) => new NativeWatch(Call(["poll", @fetch, @key, @every, @options]));
    public NativeFeed NewFeed(string @key) => new NativeFeed(Call(["new_feed", @key]));
}

internal sealed class NativeListing(object? handle) : NativeHandle(handle)
{
    public NativeRow[] Take() => Array.ConvertAll((object?[])Call(["take"])!, it => (NativeRow)it!);
}

internal sealed class NativeMonitoring(object? handle) : NativeHandle(handle)
{
    public NativeService Service() => new NativeService(Call(["service"]));
    public void AddCheck(string @name, NativeCalls @check) => Call(["add_check", @name, @check]);
    public void AddMetrics(NativeCalls @render) => Call(["add_metrics", @render]);
}

internal sealed class NativeLogReader(object? handle) : NativeHandle(handle)
{
    public Pending<object?> Ready() => new(new(Call(["ready"])), it => it);
    public string[]? Take() => Call(["take"]) is { } it ? Array.ConvertAll((object?[])it!, itItem => (string)itItem!) : null;
    public void Close() => Call(["close"]);
}

internal sealed class NativeForward(object? handle) : NativeHandle(handle)
{
    public string Address() => (string)Call(["address"])!;
    public int Port() => (int)(long)Call(["port"])!;
    public Pending<object?> Closed() => new(new(Call(["closed"])), it => it);
    public void Close() => Call(["close"]);
}

internal sealed class NativeQueue(object? handle) : NativeHandle(handle)
{
    public void Add(string @key, double @after) => Call(["add", @key, @after]);
    public int Feed(NativeWatch @watch, NativeCalls? @filter, string @options) => (int)(long)Call(["feed", @watch, @filter, @options])!;
    public Pending<object?> Ready(double? @timeout) => new(new(Call(["ready", @timeout])), it => it);
    public NativeTurn? Take() => Call(["take"]) is { } it ? NativeTurn.Of((object?[])it!) : null;
    public int Depth() => (int)(long)Call(["depth"])!;
    public void Close() => Call(["close"]);
}

internal sealed class NativeWork(object? handle) : NativeHandle(handle)
{
    public void Done() => Call(["done"]);
    public void Requeue(double @after) => Call(["requeue", @after]);
    public void Retry() => Call(["retry"]);
}

internal sealed class NativeResource(object? handle) : NativeHandle(handle)
{
    public Pending<NativeExecFields> Exec(string @name, string[] @command, byte[]? @stdin, string @options) => new(new(Call(["exec", @name, @command, @stdin, @options])), it => NativeExecFields.Of((object?[])it!));
    public NativeLogReader Logs(string @name, string @options) => new NativeLogReader(Call(["logs", @name, @options]));
    public Pending<NativeForward> Forward(string @name, long @port, string @options) => new(new(Call(["forward", @name, @port, @options])), it => new NativeForward(it));
    public Pending<NativeRow> Get(string @name, string @options) => new(new(Call(["get", @name, @options])), it => (NativeRow)it!);
    public Pending<NativeRow[]> List(string @options) => new(new(Call(["list", @options])), it => Array.ConvertAll((object?[])it!, itItem => (NativeRow)itItem!));
    public Pending<NativeRow> Create(string @body, string @options) => new(new(Call(["create", @body, @options])), it => (NativeRow)it!);
    public Pending<NativeRow> Patch(string @name, string @patch, string @options) => new(new(Call(["patch", @name, @patch, @options])), it => (NativeRow)it!);
    public Pending<NativeRow> Apply(string @body, string @options) => new(new(Call(["apply", @body, @options])), it => (NativeRow)it!);
    public Pending<NativeRow?> Delete(string @name, string @options) => new(new(Call(["delete", @name, @options])), it => it is { } itItem ? (NativeRow)itItem! : null);
    public Pending<NativeRow> ReplaceWhole(string @body, string @options) => new(new(Call(["replace_whole", @body, @options])), it => (NativeRow)it!);
    public NativeModification Modify(string @name, string @options) => new NativeModification(Call(["modify", @name, @options]));
    public NativeModification ModifyNamedIn(string @body, string @options) => new NativeModification(Call(["modify_named_in", @body, @options]));
    public bool IsKind(string @name) => (bool)Call(["is_kind", @name])!;
}

internal sealed class NativeModification(object? handle) : NativeHandle(handle)
{
    public Pending<NativeRow> Read() => new(new(Call(["read"])), it => (NativeRow)it!);
    public Pending<NativeRow?> WriteModel(string @known, string @changed) => new(new(Call(["write_model", @known, @changed])), it => it is { } itItem ? (NativeRow)itItem! : null);
    public Pending<NativeRow?> WriteBody(string @edited, string? @returned, string[] @knowns) => new(new(Call(["write_body", @edited, @returned, @knowns])), it => it is { } itItem ? (NativeRow)itItem! : null);
}

internal sealed class NativeFakeCluster(object? handle) : NativeHandle(handle)
{
    public string Url() => (string)Call(["url"])!;
    public string Kubeconfig() => (string)Call(["kubeconfig"])!;
    public NativeCluster Connect(string @options) => new NativeCluster(Call(["connect", @options]));
    public void Load(string @sources) => Call(["load", @sources]);
    public Pending<object?> LoadApart(string @sources) => new(new(Call(["load_apart", @sources])), it => it);
    public string Objects(string @kind) => (string)Call(["objects", @kind])!;
    public NativeRunning Running(NativeCalls @operate, string @options) => new NativeRunning(Call(["running", @operate, @options]));
    public string Failures() => (string)Call(["failures"])!;
    public void Disconnect() => Call(["disconnect"]);
    public void Reconnect(bool @expireHistory) => Call(["reconnect", @expireHistory]);
    public void Fail(string @verb, string @kind, string @fault) => Call(["fail", @verb, @kind, @fault]);
    public string Requests(bool @forget) => (string)Call(["requests", @forget])!;
    public Pending<object?> Settle(double? @timeout, bool @allowFailures) => new(new(Call(["settle", @timeout, @allowFailures])), it => it);
    public Pending<object?> Advance(double @time) => new(new(Call(["advance", @time])), it => it);
    public void Close() => Call(["close"]);
}

internal sealed class NativeRunning(object? handle) : NativeHandle(handle)
{
    public NativeCluster OperatorCluster() => new NativeCluster(Call(["operator_cluster"]));
    public Pending<object?> Started() => new(new(Call(["started"])), it => it);
    public Pending<object?> Stop() => new(new(Call(["stop"])), it => it);
}

internal sealed class NativeOperation(object? handle) : NativeHandle(handle)
{
    public object?[] Poll(NativeNotifier @notifier, long @token) => Array.ConvertAll((object?[])Call(["poll", @notifier, @token])!, it => it);
    public void Stop() => Call(["stop"]);
    public void Cancel() => Call(["cancel"]);
}

internal sealed class NativeNotifier(object? handle) : NativeHandle(handle)
{
    public long[] Take() => Array.ConvertAll((object?[])Call(["take"])!, it => (long)it!);
}

internal sealed class NativeWatch(object? handle) : NativeHandle(handle)
{
    public NativeGroups Group() => new NativeGroups(Call(["group"]));
    public Pending<object?> Synced(double? @timeout) => new(new(Call(["synced", @timeout])), it => it);
    public Pending<object?> Closed() => new(new(Call(["closed"])), it => it);
    public string Health() => (string)Call(["health"])!;
    public string Describe() => (string)Call(["describe"])!;
    public NativeRow? Get(string @name, string? @namespace) => Call(["get", @name, @namespace]) is { } it ? (NativeRow)it! : null;
    public NativeBatch List(string? @namespace, string @labels) => NativeBatch.Of((object?[])Call(["list", @namespace, @labels])!);
    public NativeBatch Lookup(string @index, string @value) => NativeBatch.Of((object?[])Call(["lookup", @index, @value])!);
    public int Count() => (int)(long)Call(["count"])!;
    public int CountFitting() => (int)(long)Call(["count_fitting"])!;
    public string[] Unjudged() => Array.ConvertAll((object?[])Call(["unjudged"])!, it => (string)it!);
    public bool ReportMisfit(NativeRow @misfit) => (bool)Call(["report_misfit", @misfit])!;
    public NativeSubscription Subscribe(string @options) => new NativeSubscription(Call(["subscribe", @options]));
    public NativeSubscription SubscribeForMisfits() => new NativeSubscription(Call(["subscribe_for_misfits"]));
    public void Close() => Call(["close"]);
}

internal sealed class NativeSubscription(object? handle) : NativeHandle(handle)
{
    public Pending<object?> Ready(double? @timeout) => new(new(Call(["ready", @timeout])), it => it);
    public NativeEvent? Take() => Call(["take"]) is { } it ? (NativeEvent)it! : null;
    public NativeEvent[] TakeBatch() => Array.ConvertAll((object?[])Call(["take_batch"])!, it => (NativeEvent)it!);
    public void Listen(bool @hearsErrors) => Call(["listen", @hearsErrors]);
    public void Close() => Call(["close"]);
}

internal sealed class NativeFeed(object? handle) : NativeHandle(handle)
{
    public void Reset(string @rows) => Call(["reset", @rows]);
    public void Put(string @row) => Call(["put", @row]);
    public void Remove(string @key) => Call(["remove", @key]);
    public void Fail(string @cause) => Call(["fail", @cause]);
    public NativeWatch Watch(string @options) => new NativeWatch(Call(["watch", @options]));
    public void Close() => Call(["close"]);
}

internal sealed record NativeStatusBody(string Text, bool IsModel) : IRecord
{
    public object?[] Fields => [Text, IsModel];

    public static NativeStatusBody Of(object?[] fields) => new((string)fields[0]!, (bool)fields[1]!);
}

internal sealed record NativeCauseFields(string OfType, string? Kind, string? Key) : IRecord
{
    public object?[] Fields => [OfType, Kind, Key];

    public static NativeCauseFields Of(object?[] fields) => new((string)fields[0]!, fields[1] is { } kind ? (string)kind! : null, fields[2] is { } key ? (string)key! : null);
}

internal sealed record NativeCallMessage(long Id, bool Start, NativeRow[] Objects, NativeEvent[] Events, NativeContext? Context) : IRecord
{
    public object?[] Fields => [Id, Start, Objects, Events, Context];

    public static NativeCallMessage Of(object?[] fields) => new((long)fields[0]!, (bool)fields[1]!, Array.ConvertAll((object?[])fields[2]!, objects => (NativeRow)objects!), Array.ConvertAll((object?[])fields[3]!, events => (NativeEvent)events!), fields[4] is { } context ? new NativeContext(context) : null);
}

internal sealed record NativeBatch(NativeRow[] Objects, NativeListing? Rest) : IRecord
{
    public object?[] Fields => [Objects, Rest];

    public static NativeBatch Of(object?[] fields) => new(Array.ConvertAll((object?[])fields[0]!, objects => (NativeRow)objects!), fields[1] is { } rest ? new NativeListing(rest) : null);
}

internal sealed record NativeExecFields(int Code, byte[] Stdout, byte[] Stderr) : IRecord
{
    public object?[] Fields => [Code, Stdout, Stderr];

    public static NativeExecFields Of(object?[] fields) => new((int)(long)fields[0]!, (byte[])fields[1]!, (byte[])fields[2]!);
}

internal sealed record NativeTurn(string Key, int Attempt, NativeEvent[] Events, int[] Feeds, NativeWork Work) : IRecord
{
    public object?[] Fields => [Key, Attempt, Events, Feeds, Work];

    public static NativeTurn Of(object?[] fields) => new((string)fields[0]!, (int)(long)fields[1]!, Array.ConvertAll((object?[])fields[2]!, events => (NativeEvent)events!), Array.ConvertAll((object?[])fields[3]!, feeds => (int)(long)feeds!), new NativeWork(fields[4]));
}
