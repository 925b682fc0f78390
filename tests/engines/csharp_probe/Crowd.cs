// A hundred players at play, for the garbage test and the benchmark. In each frame the game sets
// two inputs and reads five numbers of every player, and one is hit. Every player's air changes
// once a second, and its sprinting every two.
using System;
using System.Diagnostics;
using System.Linq;
using System.Threading;
using Survivald;

public sealed class Crowd : IDisposable
{
    static readonly string[] Numbers = { "health", "food", "stamina", "temperature", "speed" };

    readonly SurvivalClient client;
    readonly SurvivalPlayer[] players;
    readonly SurvivalField[] fields;
    readonly SurvivalInput sprinting, ambient;
    int frame;
    long changes, results, events;
    double sum;

    // With no address, in this process.
    Crowd(string address)
    {
        client = new SurvivalClient(new SurvivalOptions
        {
            Address = address,
            Rules = address == null ? "" : null,
            Fields = Numbers.Concat(new[] { "life" }).ToArray(),
            Inputs = new[] { "sprinting", "ambient" },
            Timeout = TimeSpan.FromSeconds(60),
        });
        client.ValueChanged += (player, field) => changes++;
        client.CommandAnswered += result => results += result.Number == 1 ? 1 : 0;
        client.EventReceived += happened => events++;
        players = Enumerable.Range(0, 100).Select(i => client.Join($"player{i}")).ToArray();
        fields = Numbers.Select(client.GetField).ToArray();
        sprinting = client.GetInput("sprinting");
        ambient = client.GetInput("ambient");
        while (!players.All(player => player.HasValues))
        {
            client.Update(0);
            Thread.Sleep(1);
        }
    }

    public void Dispose() => client.Dispose();

    void PlayFrame()
    {
        for (int i = 0; i < players.Length; i++)
        {
            SurvivalPlayer player = players[i];
            player.SetInput(sprinting, (frame + i) / 120 % 2);
            player.SetInput(ambient, 20 + (frame + i) / 60 % 5);
            foreach (SurvivalField field in fields)
                sum += player[field];
        }
        players[frame++ % players.Length].Act("damage", 0.1, cause: "fall", by: "cliff");
        client.Update(1 / 60.0);
    }

    // Also effects that come and go, text, names and foreach. It waits for the frame's answer.
    void PlayBusyFrame()
    {
        players[frame % players.Length].ApplyEffect("poison", duration: TimeSpan.FromSeconds(1));
        players[(frame + 95) % players.Length].RemoveEffect("poison");
        foreach (SurvivalPlayer player in client.Players)
            sum += player.GetText("life").Length + player["food"];
        PlayFrame();
        while (client.WaitingCommands > 0)
        {
            Thread.Sleep(1);
            client.Update(0);
        }
    }

    // Prints the bytes that 300 frames allocated, and how much they raised.
    static void CountGarbage(string[] address)
    {
        using (var crowd = new Crowd(address.FirstOrDefault()))
        {
            for (int i = 0; i < 600; i++)
                crowd.PlayBusyFrame();
            crowd.changes = crowd.results = crowd.events = 0;
            long before = GC.GetAllocatedBytesForCurrentThread();
            for (int i = 0; i < 300; i++)
                crowd.PlayBusyFrame();
            long bytes = GC.GetAllocatedBytesForCurrentThread() - before;
            // A counter that saw nothing would prove nothing.
            GC.KeepAlive(new object());
            long control = GC.GetAllocatedBytesForCurrentThread() - before - bytes;
            Console.WriteLine($"{bytes} {control} {crowd.changes} {crowd.results} {crowd.events}");
        }
    }

    void TimeFrames(double[] costsUs)
    {
        for (int i = 0; i < costsUs.Length; i++)
        {
            Thread.Sleep(16);
            long start = Stopwatch.GetTimestamp();
            PlayFrame();
            costsUs[i] = (Stopwatch.GetTimestamp() - start) * 1e6 / Stopwatch.Frequency;
        }
    }

    // FRAMES [ADDRESS]: prints each frame's microseconds, and then the share that took a reply.
    static void Time(string[] words)
    {
        var costsUs = new double[int.Parse(words[0])];
        using (var crowd = new Crowd(words.ElementAtOrDefault(1)))
        {
            // .NET compiles a method twice more as it finds it in use, which takes some seconds.
            crowd.TimeFrames(new double[180]);
            ulong answered = crowd.client.AnsweredFrames;
            crowd.TimeFrames(costsUs);
            if (crowd.results < costsUs.Length || double.IsNaN(crowd.sum))
                throw new InvalidOperationException("The hits were not answered.");
            Console.WriteLine(string.Join(" ", costsUs));
            Console.WriteLine((double)(crowd.client.AnsweredFrames - answered) / costsUs.Length);
        }
    }
}
