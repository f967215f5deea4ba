using Deckwatch.Internal;
using Deckwatch.Interop;

namespace Deckwatch;

/// <summary>Thrown by a webhook to refuse the request.</summary>
/// <param name="message">What whoever asked sees.</param>
/// <param name="status">The HTTP status of the refusal, from 400 to 599. By default, 403.</param>
public sealed class Deny(string message, int? status = null) : Exception(message)
{
    /// <summary>The HTTP status of the refusal, if one was chosen.</summary>
    public int? Status => status;
}

/// <summary>Admission and conversion webhooks, which every replica of a run serves over TLS.</summary>
/// <remarks>A handler that throws anything but <see cref="Deny"/>, or runs past its time, refuses the request.</remarks>
public sealed class Webhooks : Service
{
    /// <summary>Reads the certificate. It listens only during a run.</summary>
    public Webhooks(WebhookOptions options)
    {
        Logging.Flush();
        Handle = Library.NewWebhooks(Documents.Encode(options));
    }

    internal NativeWebhooks Handle { get; }

    /// <summary>Calls a handler for the requests that come to a path. It throws <see cref="Deny"/> to refuse.</summary>
    public Webhooks Validate(string path, Func<Admission, Task> handler) => Route(path, false, null, Unchanged(handler));

    /// <summary>The same. The manifests hold a configuration that sends it the writes of a kind.</summary>
    public Webhooks Validate(string path, string kind, Func<Admission, Task> handler) => Route(path, false, kind, Unchanged(handler));

    /// <summary>The same, and the handler returns the whole object as it should be stored, or null.</summary>
    /// <remarks>
    /// With null, what it changed in <see cref="Admission.Object"/> counts. If the answer was made from a model, the fields
    /// that the model lacks survive.
    /// </remarks>
    public Webhooks Mutate(string path, Func<Admission, Task<KubeObject?>> handler) => Route(path, true, null, handler);

    /// <summary>The same. The manifests hold a configuration that sends it the writes of a kind.</summary>
    public Webhooks Mutate(string path, string kind, Func<Admission, Task<KubeObject?>> handler) => Route(path, true, kind, handler);

    /// <summary>Converts between the versions of a custom kind.</summary>
    /// <param name="path">Where the requests come.</param>
    /// <param name="kind">The name of the CRD.</param>
    /// <param name="handler">Gets an object and an apiVersion, and returns the object in that version.</param>
    public Webhooks Convert(string path, string kind, Func<KubeObject, string, CancellationToken, Task<KubeObject>> handler)
    {
        var callback = new Callback(async (calls, message, cancellation) =>
        {
            var version = (string)new KubeObject(message.Objects[0].Body, null, Serializer)["apiVersion"]!;
            try
            {
                var converted = await handler(new KubeObject(message.Objects[1].Body, null, Serializer), version, cancellation).ConfigureAwait(false);
                calls.AnswerJson(message.Id, converted?.Through(Serializer).Json ?? "null");
            }
            catch (Exception thrown) when (!cancellation.IsCancellationRequested)
            {
                Logging.Write(LogSeverity.Error, $"the webhook {path} failed", thrown);
                throw;
            }
        });
        Handle.Convert(path, kind, callback.Calls);
        Keep(callback);
        return this;
    }

    internal override NativeService AsService() => Handle.Service();

    private static Func<Admission, Task<KubeObject?>> Unchanged(Func<Admission, Task> handler) => async request =>
    {
        await handler(request).ConfigureAwait(false);
        return null;
    };

    private static string Allow(Admission request, KubeObject? answer) =>
        Documents.Encode(answer is not null && WriteBack.Through(answer, request.Object) is { } sides
            ? new { Object = new KubeObject(sides.Changed), Known = new KubeObject(sides.Known), request.Warnings }
            : new { Object = answer?.Through(request.Object.Serializer), request.Warnings });

    private Webhooks Route(string path, bool mutates, string? kind, Func<Admission, Task<KubeObject?>> handler)
    {
        var callback = new Callback(async (calls, message, cancellation) =>
        {
            var request = new Admission(message.Objects, Serializer, cancellation);
            try
            {
                var returned = await handler(request).ConfigureAwait(false);
                calls.AnswerJson(message.Id, Allow(request, mutates ? returned ?? request.EditedObject : null));
            }
            catch (Deny denial)
            {
                calls.AnswerJson(message.Id, Documents.Encode(new { Deny = denial.Message, denial.Status, request.Warnings }));
            }
            catch (Exception thrown) when (!cancellation.IsCancellationRequested)
            {
                Logging.Write(LogSeverity.Error, $"the webhook {path} failed", thrown);
                throw;
            }
        });
        Handle.Route(path, mutates, kind, callback.Calls);
        Keep(callback);
        return this;
    }
}
