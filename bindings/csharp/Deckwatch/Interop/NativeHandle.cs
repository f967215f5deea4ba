using System.Runtime.InteropServices;

namespace Deckwatch.Interop;

/// <summary>One reference to a Rust object, given up when it is disposed or collected.</summary>
internal abstract class NativeHandle : SafeHandle
{
    protected NativeHandle(long raw) : base(0, ownsHandle: true) => SetHandle((nint)raw);

    public override bool IsInvalid => handle == 0;

    /// <summary>What it came from, which must not be collected while this is in use.</summary>
    private NativeHandle? Origin { get; set; }

    /// <summary>Has <paramref name="made"/> keep this alive.</summary>
    public T Lend<T>(T made) where T : NativeHandle
    {
        ((NativeHandle)made).Origin = this;
        return made;
    }

    /// <summary>Another reference, for a call to consume.</summary>
    public long Share()
    {
        var status = default(CallStatus);
        var shared = Clone(ref status);
        status.Check();
        return shared;
    }

    protected abstract long Clone(ref CallStatus status);

    protected abstract void Free(long raw, ref CallStatus status);

    protected override bool ReleaseHandle()
    {
        var status = default(CallStatus);
        Free(handle, ref status);
        return true;
    }
}
