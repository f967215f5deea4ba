using System.Runtime.InteropServices;

namespace Deckwatch.Interop;

/// <summary>How a call into Rust ended.</summary>
[StructLayout(LayoutKind.Sequential)]
internal readonly struct CallStatus
{
    private const sbyte Returned = 0;
    private const sbyte Failed = 1;

    private readonly sbyte code;
    private readonly RustBuffer error;

    public void Check()
    {
        if (code == Returned)
        {
            return;
        }
        // An error is its variant's number, and then its document.
        throw code == Failed
            ? Failure.Read(error.Into(static r => (r.Int(), r.Text())).Item2)
            : new Failure(ErrorKind.Internal, $"panicked: {error.IntoText()}").ToException();
    }
}
