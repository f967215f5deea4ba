namespace Deckwatch.Interop;

/// <summary>Something of the core's, which lives until this is collected. <c>Handles.cs</c> declares its calls.</summary>
internal abstract class NativeHandle(object? handle)
{
    /// <summary>The first handle, whose methods give all others.</summary>
    public static NativeLibrary Library { get; } = new(null);

    public RustObject? Raw { get; } = (RustObject?)handle;

    protected object? Call(ReadOnlySpan<object?> request) => Uniffi.Dispatch([this, .. request]);
}

internal interface IRecord
{
    object?[] Fields { get; }
}

/// <summary>An object's key, and its body as the UTF-8 that a JSON reader wants.</summary>
internal sealed record NativeRow(string Key, byte[] Body);

internal sealed record NativeEvent(string Kind, NativeRow? Row, byte[]? Previous, bool Initial, bool Missed);

/// <summary>A call that has not finished yet.</summary>
internal sealed record Pending<T>(NativeOperation Operation, Func<object?, T> Convert);
