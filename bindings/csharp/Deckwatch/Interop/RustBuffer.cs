using System.Runtime.InteropServices;
using System.Text;

namespace Deckwatch.Interop;

/// <summary>Bytes that Rust allocated. Whoever receives them frees them.</summary>
[StructLayout(LayoutKind.Sequential)]
internal readonly unsafe struct RustBuffer
{
    private readonly long capacity;
    private readonly long length;
    private readonly byte* data;

    public Span<byte> Span => new(data, checked((int)length));

    public static RustBuffer Of(string text) => Of(Encoding.UTF8.GetBytes(text));

    public static RustBuffer Of(ReadOnlySpan<byte> bytes)
    {
        var status = default(CallStatus);
        var buffer = Library.Allocate(bytes.Length, ref status);
        status.Check();
        bytes.CopyTo(buffer.Span);
        return buffer;
    }

    public string IntoText() => Into(static r => Encoding.UTF8.GetString(r.Rest()));

    public byte[] IntoBytes() => Into(static r => r.Rest().ToArray());

    public T Into<T>(Func<Reader, T> read)
    {
        try
        {
            return read(new Reader(this));
        }
        finally
        {
            var status = default(CallStatus);
            Library.Free(this, ref status);
        }
    }
}
