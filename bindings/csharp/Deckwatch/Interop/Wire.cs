using System.Buffers;
using System.Buffers.Binary;
using System.Text;

namespace Deckwatch.Interop;

/// <summary>uniffi's form of <c>NativeValue</c> in <c>src/lib.rs</c>. Numbers are big-endian, and lengths come first.</summary>
internal ref struct Wire(ReadOnlySpan<byte> bytes)
{
    private ReadOnlySpan<byte> rest = bytes;

    private enum Variant { Absent = 1, Flag, Whole, Fraction, Text, Bytes, Items, Held, Row, Event }

    public static ReadOnlySpan<byte> Write(object?[] items)
    {
        var written = new ArrayBufferWriter<byte>();
        Items(items);
        return written.WrittenSpan;

        void Items(Array all)
        {
            Number(all.Length, 4);
            foreach (var item in all)
            {
                Value(item is IRecord record ? record.Fields : item is NativeHandle handle ? handle.Raw : item);
            }
        }

        void Value(object? value)
        {
            switch (value)
            {
                case bool it: Begin(Variant.Flag); Number(it ? 1 : 0, 1); break;
                case int or long: Begin(Variant.Whole); Number(Convert.ToInt64(value), 8); break;
                case double it: Begin(Variant.Fraction); Number(BitConverter.DoubleToInt64Bits(it), 8); break;
                case string it: Begin(Variant.Text); Bytes(Encoding.UTF8.GetBytes(it)); break;
                case byte[] it: Begin(Variant.Bytes); Bytes(it); break;
                case Array it: Begin(Variant.Items); Items(it); break;
                case RustObject it: Begin(Variant.Held); Number(it.Share(), 8); break;
                case NativeRow it: Begin(Variant.Row); Bytes(Encoding.UTF8.GetBytes(it.Key)); Bytes(it.Body); break;
                default: Begin(Variant.Absent); break;
            }
        }

        void Begin(Variant variant) => Number((int)variant, 4);

        void Bytes(byte[] value)
        {
            Number(value.Length, 4);
            written.Write(value);
        }

        void Number(long value, int size)
        {
            BinaryPrimitives.WriteInt64BigEndian(written.GetSpan(8), value << (64 - 8 * size));
            written.Advance(size);
        }
    }

    public object? Value() => (Variant)Int() switch
    {
        Variant.Flag => Flag(),
        Variant.Whole => Long(),
        Variant.Fraction => BitConverter.Int64BitsToDouble(Long()),
        Variant.Text => Text(),
        Variant.Bytes => Bytes(),
        Variant.Items => Items(),
        Variant.Held => new RustObject(Long()),
        Variant.Row => Row(),
        Variant.Event => new NativeEvent(Text(), Flag() ? Row() : null, Flag() ? Bytes() : null, Flag(), Flag()),
        _ => null,
    };

    /// <summary>An error is its variant's number, and then its document.</summary>
    public DeckwatchException Failure()
    {
        Int();
        return Deckwatch.Failure.Read(Text());
    }

    private object?[] Items()
    {
        var items = new object?[Int()];
        foreach (ref var item in items.AsSpan())
        {
            item = Value();
        }
        return items;
    }

    private NativeRow Row() => new(Text(), Bytes());

    private bool Flag() => Next(1)[0] != 0;

    private int Int() => BinaryPrimitives.ReadInt32BigEndian(Next(4));

    private long Long() => BinaryPrimitives.ReadInt64BigEndian(Next(8));

    private string Text() => Encoding.UTF8.GetString(Next(Int()));

    private byte[] Bytes() => Next(Int()).ToArray();

    private ReadOnlySpan<byte> Next(int length)
    {
        var next = rest[..length];
        rest = rest[length..];
        return next;
    }
}
