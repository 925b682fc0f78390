// Checks of the package's API, on rules that run in this process. Each throws if it fails.
using System;
using System.Collections.Generic;
using System.Linq;
using Survivald;

public static class Checks
{
    const string Rules = @"
[life]
downed_time = 0
[stat.health]
per_pulse = 0
[table.dish]
columns = fills
row = berry, 3
[action.dine]
args = item: dish, count
do = food -= item.fills * count, emit(burp)
[effect.cut]
args = place
instances = 2
key = place
duration = 5s
[archetype.wolf]
food = 60
";

    static SurvivalClient Start(params string[] fields) => new SurvivalClient(new SurvivalOptions
    {
        Rules = Rules,
        Fields = fields.Length > 0 ? fields : new[] { "life", "health", "food", "speed" },
        Inputs = new[] { "sprinting" },
    });

    static void Equal<T>(T found, T expected)
    {
        if (!EqualityComparer<T>.Default.Equals(found, expected))
            throw new Exception($"'{found}' is not '{expected}'");
    }

    static T Throws<T>(Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T thrown)
        {
            return thrown;
        }
        throw new Exception($"no {typeof(T).Name}");
    }

    static CommandResult Answer(SurvivalClient client, ulong ticket)
    {
        var results = new List<CommandResult>();
        client.CommandAnswered += results.Add;
        client.Update(0);
        client.CommandAnswered -= results.Add;
        return results.Single(result => result.Ticket == ticket);
    }

    public static void ValuesAndInputs()
    {
        using (SurvivalClient client = Start(), other = Start("food"))
        {
            string id = "wölf \"1\"\r\n狼🐺";
            SurvivalPlayer wolf = client.Join(id, "wolf");
            Equal(client.Join(id), wolf);
            Equal(client.FindPlayer("nobody"), null);
            Equal(wolf["food"], double.NaN);
            var changed = new List<string>();
            client.ValueChanged += (player, field) => changed.Add(field.Name);
            client.PlayerReady += ready => wolf.Tag = ready.Actor;
            client.Update(0);
            Equal(wolf.Tag, id);
            Equal(string.Join(",", changed), "life,health,food,speed");
            Equal(wolf.GetText("life"), "alive");
            Equal(wolf.GetText("food"), null);
            Equal(wolf[other.GetField("food")], 60);

            changed.Clear();
            wolf.SetInput("sprinting", 1);
            client.Update(0);
            Equal(wolf["speed"], 1.6);
            Equal(string.Join(",", changed), "speed");
            client.Update(2);
            Equal(wolf["food"], 59.832);
        }
    }

    // More inputs than go with one call, and new players in the slots of those who have left.
    public static void ACrowdKeepsItsOwnNumbers()
    {
        using (SurvivalClient client = Start())
        {
            var players = Enumerable.Range(0, 600).Select(i => client.Join($"p{i}")).ToList();
            for (int i = 0; i < players.Count; i++)
                players[i].SetInput("sprinting", i % 2);
            client.Update(0);
            Equal(players.Where((player, i) => player["speed"] != 1 + i % 2 * 0.6).Count(), 0);
            players[1].SetInput("sprinting", 0);
            players[1].Leave();
            client.Update(0);
            SurvivalPlayer wolf = client.Join("rex", "wolf");
            client.Update(0);
            Equal(wolf["food"] == 60 && players[1]["food"] == 100, true);
            client.Close(TimeSpan.Zero);
            Throws<SurvivalException>(() => wolf.SetInput("sprinting", 1));
        }
    }

    public static void CommandsAndEvents()
    {
        using (SurvivalClient client = Start())
        {
            var seen = new List<string>();
            Action<SurvivalEvent> note = e =>
                seen.Add($"{e.Type} {e.Player} {e.Detail}/{e.By}/{e.Key}");
            client.Emitted += note;
            client.EffectStarted += note;
            client.Died += note;
            client.Respawned += note;
            SurvivalPlayer ann = client.Join("ann");
            Equal(Answer(client, ann.Act("dine", new RuleArgument[] { "berry", 2 })).Number, 1);
            Equal(Answer(client, ann.Add("food", -0.5)).Text, "93.5");
            Equal(Answer(client, ann.ApplyEffect("cut", 7, TimeSpan.FromSeconds(30))).Number, 1);
            ulong read = client.Send("ACTOR.MGET", "effects_ms", "ann");
            Equal(Answer(client, read).Text, "[\"cut:30000\"]");
            Equal(Answer(client, ann.RemoveEffect("cut")).Number, 1);
            ann.Act("damage", 100, cause: "axe", by: "bob");
            CommandResult late = Answer(client, ann.Act("heal", 5));
            Equal(late.Outcome, CommandOutcome.Error);
            Equal(late.Text.Split(' ')[0], "DEAD");
            Equal(ann.GetText("life"), "dead");
            Answer(client, ann.Respawn());
            Equal(string.Join("; ", seen), "Emitted ann burp//; EffectStarted ann cut//7; " +
                                           "Died ann axe/bob/; Respawned ann //");
        }
    }

    public static void SavesAndLoads()
    {
        using (SurvivalClient first = Start(), second = Start())
        {
            Answer(first, first.Join("ann").Add("health", -30));
            SurvivalPlayer ann = second.Join("ann");
            second.Update(0);
            Throws<SurvivalException>(() => second.Load(new byte[0]));
            Throws<SurvivalException>(() => second.Load(new byte[] { 1, 2, 3 }));
            second.Load(first.Save());
            second.Update(0);
            Equal(ann["health"], 70);
            ann.Add("health", -5);
            Equal(second.Close(TimeSpan.FromSeconds(30)), true);
            Equal(second.State, SurvivalState.Closed);
        }
    }

    public static void MistakesAreNamed()
    {
        var wrong = new SurvivalOptions { Rules = "[stat.food]\nper_pluse = 1" };
        SurvivalException refusal = Throws<SurvivalException>(() => new SurvivalClient(wrong));
        Equal(refusal.Code, SurvivalErrorCode.Config);
        Equal(refusal.Message.Contains("per_pluse"), true);
        Throws<SurvivalException>(() => new SurvivalClient(new SurvivalOptions()));
        Throws<ArgumentException>(() => Start("health,food", "life"));
        using (SurvivalClient client = Start())
        {
            SurvivalPlayer ann = client.Join("ann");
            string message = Throws<ArgumentException>(() => ann.GetText("lfie")).Message;
            Equal(message.Contains("lfie"), true);
            Throws<ArgumentException>(() => client.Join("ann\0other"));
            Throws<ArgumentException>(() => client.Join("half \ud83d"));
            Throws<ArgumentNullException>(() => ann.Act(null));
            Throws<ArgumentNullException>(() => client.Send("STATUS", null));
            Throws<SurvivalException>(() => ann.SetInput("sprinting", double.NaN));
            ulong longText = client.Send("ACTOR.GET", new string('é', 5000));
            Equal(Answer(client, longText).Outcome, CommandOutcome.Error);
        }
    }

    public static void NothingOutlivesItsMemory()
    {
        SurvivalClient client = Start();
        SurvivalPlayer ann = client.Join("ann"), bob = client.Join("bob");
        client.Update(0);
        ann.Leave();
        ann.Leave();
        Equal(client.Join("ann") == ann, false);
        Equal(Throws<SurvivalException>(() => ann.Act("eat", 1)).Code, SurvivalErrorCode.NoPlayer);
        client.Died += died => client.Dispose();
        bob.Act("damage", 100);
        bob.Respawn();
        client.Update(0);
        client.Dispose();
        Equal(client.State, SurvivalState.Closed);
        Equal(bob.HasLeft && ann["food"] == 100 && bob["food"] == 100, true);
        Throws<ObjectDisposedException>(() => bob.Respawn());
        Throws<ObjectDisposedException>(() => client.Update(0));

        for (int i = 0; i < 20; i++)
            Start().Join("forgotten");
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }

    public static void AHandlerThatThrowsLosesNoOtherEvent()
    {
        using (SurvivalClient client = Start())
        {
            var dead = new List<string>();
            client.Died += died =>
            {
                dead.Add(died.Actor);
                if (died.Actor == "ann")
                    client.Update(0);
            };
            client.Join("ann").Act("damage", 100);
            client.Join("bob").Act("damage", 100);
            Throws<InvalidOperationException>(() => client.Update(0));
            client.Update(0);
            Equal(string.Join(",", dead), "ann,bob");
        }
    }

    // Away from the fire until she is cold, and then beside it.
    static void PlaySample()
    {
        var lines = new List<string>();
        using (var campfire = new Campfire("", lines.Add))
        {
            for (int second = 0; second < 600; second++)
                campfire.Update(1, lines.Count == 0 ? 50 : 1);
        }
        lines.ForEach(Console.WriteLine);
    }
}
