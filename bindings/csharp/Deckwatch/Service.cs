using System.Collections.Concurrent;
using Deckwatch.Internal;
using Deckwatch.Interop;

namespace Deckwatch;

/// <summary>What a cluster runs: a <see cref="Controller"/>, <see cref="Webhooks"/>, or <see cref="Monitoring"/>.</summary>
public abstract class Service
{
    private protected Service() { }

    internal ConcurrentQueue<Callback> Callbacks { get; } = new();

    /// <summary>That of the cluster which runs it.</summary>
    internal Serializer Serializer { get; set; } = Serializer.Default;

    internal abstract NativeService AsService();

    private protected NativeCalls? Keep(Callback? callback)
    {
        if (callback is not null)
        {
            Callbacks.Enqueue(callback);
        }
        return callback?.Calls;
    }
}
