using System.Buffers.Binary;
using System.Text;

namespace Deckwatch.Interop;

/// <summary>Reads uniffi's serialized form, in which numbers are big-endian and lengths come first.</summary>
internal sealed class Reader(RustBuffer buffer)
{
    private int position;

    public bool Bool() => Next(1)[0] != 0;

    public int Int() => BinaryPrimitives.ReadInt32BigEndian(Next(4));

    public long Long() => BinaryPrimitives.ReadInt64BigEndian(Next(8));

    public double Double() => BitConverter.Int64BitsToDouble(Long());

    public string Text() => Encoding.UTF8.GetString(Next(Int()));

    public byte[] Bytes() => Next(Int()).ToArray();

    public T[] Sequence<T>(Func<Reader, T> read)
    {
        var items = new T[Int()];
        for (var at = 0; at < items.Length; at++)
        {
            items[at] = read(this);
        }
        return items;
    }

    public ReadOnlySpan<byte> Rest() => buffer.Span[position..];

    private ReadOnlySpan<byte> Next(int length)
    {
        position += length;
        return buffer.Span.Slice(position - length, length);
    }
}
