// A game that does what a test asks. A question is a method's name and its arguments, each ended
// by NUL.
//
//   Probe.exe play ADDRESS PASSWORD
//   Probe.exe CLASS METHOD [ARGUMENT]...     calls a static method of the checks or the examples
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Threading;
using Survivald;

public sealed class Probe
{
    readonly SurvivalClient client;
    readonly List<string> events = new List<string>();
    SurvivalPlayer target;
    int hitsLeft;
    bool hasQuit;

    Probe(string address, string password)
    {
        client = new SurvivalClient(new SurvivalOptions
        {
            Address = address,
            Password = password == "" ? null : password,
            Fields = new[] { "life", "health", "food" },
            Inputs = new[] { "sprinting" },
            CloseTimeout = TimeSpan.FromSeconds(30),
        });
        client.ProblemFound += problem => Console.WriteLine(problem.Detail);
        client.EventReceived += e =>
        {
            if (e.Id != 0)
                events.Add($"{{'id':'{e.Id}-0','type':'{e.Name}','actor':'{e.Actor}'}}");
        };
    }

    public static void Main(string[] words)
    {
        if (words[0] == "play")
        {
            new Probe(words[1], words[2]).Play();
            return;
        }
        const BindingFlags Any = BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic;
        MethodInfo method = Type.GetType(words[0], true).GetMethod(words[1], Any);
        string[] rest = words.Skip(2).ToArray();
        method.Invoke(null, method.GetParameters().Length == 0 ? null : new object[] { rest });
    }

    void Play()
    {
        using (client)
        {
            while (!hasQuit)
            {
                if (File.Exists("question"))
                {
                    string[] words = File.ReadAllText("question").TrimEnd('\0').Split('\0');
                    File.Delete("question");
                    string answer = Answer(words[0], words.Skip(1).ToArray());
                    File.WriteAllText("answer.new", $"{{\"value\":{answer}}}");
                    File.Move("answer.new", "answer");
                }
                if (hitsLeft > 0)
                {
                    hitsLeft--;
                    target.Act("damage", 5, cause: "fall");
                }
                client.Update(0.01);
                Thread.Sleep(10);
            }
        }
    }

    // Gives JSON.
    string Answer(string method, string[] words)
    {
        SurvivalPlayer player = words.Length > 0 ? client.FindPlayer(words[0]) : null;
        switch (method)
        {
            case "is_attached": return client.State == SurvivalState.Attached ? "true" : "false";
            case "problem": return $"\"{client.Problem}\"";
            case "players": return client.Players.Count.ToString();
            case "value": return Value(player, words[1]);
            case "hits_left": return hitsLeft.ToString();
            case "change_often": return ChangeOften(int.Parse(words[0]), words.Skip(1).ToArray());
            case "events": return $"[{string.Join(",", events)}]".Replace('\'', '"');
            case "join": client.Join(words[0]); break;
            case "leave": player.Leave(); break;
            case "input": player.SetInput(words[1], int.Parse(words[2])); break;
            case "hit": player.Act("damage", 5, cause: "fall"); break;
            case "hit_each_frame": target = player; hitsLeft = int.Parse(words[1]); break;
            case "quit": hasQuit = true; break;
            default: throw new ArgumentException(method);
        }
        return "null";
    }

    static string Value(SurvivalPlayer player, string field)
    {
        if (player == null || !player.HasValues)
            return "null";
        string text = player.GetText(field);
        return text != null ? $"\"{text}\"" : player[field].ToString(CultureInfo.InvariantCulture);
    }

    // Gives how many were accepted.
    string ChangeOften(int count, string[] words)
    {
        int accepted = 0;
        for (int i = 0; i < count; i++)
        {
            try
            {
                client.Send(words);
                accepted++;
            }
            catch (SurvivalException refusal) when (refusal.Code == SurvivalErrorCode.Limit)
            {
            }
        }
        return accepted.ToString();
    }
}
