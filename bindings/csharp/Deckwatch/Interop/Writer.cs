using System.Buffers;
using System.Buffers.Binary;
using System.Text;

namespace Deckwatch.Interop;

/// <summary>Writes what <see cref="Reader"/> reads.</summary>
internal sealed class Writer
{
    private readonly ArrayBufferWriter<byte> written = new();

    public static RustBuffer Lower(Action<Writer> write)
    {
        var writer = new Writer();
        write(writer);
        return RustBuffer.Of(writer.written.WrittenSpan);
    }

    public void Bool(bool value) => written.Write([(byte)(value ? 1 : 0)]);

    public void Int(int value)
    {
        BinaryPrimitives.WriteInt32BigEndian(written.GetSpan(4), value);
        written.Advance(4);
    }

    public void Long(long value)
    {
        BinaryPrimitives.WriteInt64BigEndian(written.GetSpan(8), value);
        written.Advance(8);
    }

    public void Double(double value) => Long(BitConverter.DoubleToInt64Bits(value));

    public void Text(string value) => Bytes(Encoding.UTF8.GetBytes(value));

    public void Bytes(byte[] value)
    {
        Int(value.Length);
        written.Write(value);
    }

    public void Optional<T>(object? value, Action<T> write)
    {
        Bool(value is not null);
        if (value is not null)
        {
            write((T)value);
        }
    }

    public void Sequence<T>(T[] items, Action<T> write)
    {
        Int(items.Length);
        Array.ForEach(items, write);
    }
}
