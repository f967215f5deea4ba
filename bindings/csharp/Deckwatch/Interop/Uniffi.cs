using System.Runtime.InteropServices;

namespace Deckwatch.Interop;

/// <summary>Bytes that Rust allocated. Whoever receives them frees them.</summary>
[StructLayout(LayoutKind.Sequential)]
internal readonly unsafe struct RustBuffer
{
    private readonly long capacity;
    private readonly long length;
    private readonly byte* data;

    public Span<byte> Span => new(data, checked((int)length));
}

/// <summary>One reference to a Rust object, given up when it is disposed or collected.</summary>
internal sealed class RustObject : SafeHandle
{
    public RustObject(long raw) : base(0, ownsHandle: true) => SetHandle((nint)raw);

    public override bool IsInvalid => handle == 0;

    /// <summary>Another reference, for a call to consume.</summary>
    public long Share() => Uniffi.Clone(this, new());

    protected override bool ReleaseHandle()
    {
        Uniffi.Release(handle, new());
        return true;
    }
}

/// <summary>The native library's one function, called as uniffi lays it out.</summary>
internal static class Uniffi
{
    private const string Library = "deckwatch_ffi";

    public static object? Dispatch(object?[] request)
    {
        var written = Wire.Write(request);
        var buffer = Allocate(written.Length, new());
        written.CopyTo(buffer.Span);
        var status = new CallStatus();
        var returned = Dispatch(buffer, status);
        try
        {
            return status.Code == 0 ? new Wire(returned.Span).Value() : throw new Wire(status.Error.Span).Failure();
        }
        finally
        {
            Free(status.Code == 0 ? returned : status.Error, new());
        }
    }

    [DllImport(Library, EntryPoint = "uniffi_deckwatch_ffi_fn_clone_nativehandle")]
    public static extern long Clone(RustObject self, CallStatus status);

    [DllImport(Library, EntryPoint = "uniffi_deckwatch_ffi_fn_free_nativehandle")]
    public static extern void Release(long self, CallStatus status);

    [DllImport(Library, EntryPoint = "uniffi_deckwatch_ffi_fn_func_dispatch")]
    private static extern RustBuffer Dispatch(RustBuffer request, [In, Out] CallStatus status);

    [DllImport(Library, EntryPoint = "ffi_deckwatch_ffi_rustbuffer_alloc")]
    private static extern RustBuffer Allocate(long size, CallStatus status);

    [DllImport(Library, EntryPoint = "ffi_deckwatch_ffi_rustbuffer_free")]
    private static extern void Free(RustBuffer buffer, CallStatus status);

    [StructLayout(LayoutKind.Sequential)]
    internal sealed class CallStatus
    {
        public sbyte Code = 0;
        public RustBuffer Error = default;
    }
}
