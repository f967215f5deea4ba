using System.Text.Json.Serialization;

namespace Deckwatch.Testing;

/// <summary>One bug, with the shortest run that shows it.</summary>
/// <param name="Kind">What sort of bug it is, such as "diverged".</param>
/// <param name="Message">What is wrong, and after which fault.</param>
/// <param name="Trace">The steps, the fault and the writes after it, a line each.</param>
/// <param name="Replay">The <see cref="CheckOptions.Replay"/> that repeats it.</param>
/// <param name="Count">How many faults led to it.</param>
public sealed record Finding(string Kind, string Message, string Trace, string Replay, int Count)
{
    [JsonInclude]
    internal string Text { get; init; } = "";

    /// <summary>Tells all of it.</summary>
    public override string ToString() => Text;
}

/// <summary>The outcome of a check.</summary>
/// <param name="Runs">How many runs were made.</param>
/// <param name="Findings">The findings, the shortest first.</param>
/// <param name="Untried">How many faults were left when the time budget ran out.</param>
public sealed record Report(int Runs, IReadOnlyList<Finding> Findings, int Untried)
{
    [JsonInclude]
    internal string Text { get; init; } = "";

    /// <summary>Fails a test.</summary>
    /// <exception cref="FindingsException">There are findings.</exception>
    public void RaiseIfAny()
    {
        if (Findings.Count > 0)
        {
            throw new FindingsException(this);
        }
    }

    /// <summary>Tells every finding.</summary>
    public override string ToString() => Text;
}

/// <summary>A check has findings. Its message tells each.</summary>
public sealed class FindingsException : Exception
{
    internal FindingsException(Report report) : base(report.ToString()) => Report = report;

    /// <summary>The report that has them.</summary>
    public Report Report { get; }
}
