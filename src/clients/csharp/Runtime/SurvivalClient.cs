using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Survivald
{
    /// <summary>
    /// A game's link to survivald, or to the same simulation in its own process. Call Update once a
    /// frame; it raises all the events. A client belongs to one thread at a time.
    /// </summary>
    public sealed unsafe class SurvivalClient : IDisposable
    {
        readonly Link link;
        readonly Roster roster;
        readonly SurvivalField[] fields;
        readonly TimeSpan closeTimeout;
        readonly Backlog<CommandResult> results = new Backlog<CommandResult>();
        bool isRaising;

        /// <summary>Does not wait for the daemon, which may be down.</summary>
        /// <exception cref="SurvivalException">The options or the rules are wrong.</exception>
        public SurvivalClient(SurvivalOptions options)
        {
            if (options == null)
                throw new ArgumentNullException(nameof(options));
            roster = new Roster(options);
            link = new Link(options, roster.Fields, roster.Inputs);
            closeTimeout = options.CloseTimeout;
            fields = new SurvivalField[roster.Fields.Names.Length];
            for (int i = 0; i < fields.Length; i++)
                fields[i] = new SurvivalField(roster.Fields, i);
        }

        /// <summary>A player's field has its first value, or another.</summary>
        public event Action<SurvivalPlayer, SurvivalField> ValueChanged;

        /// <summary>A command was answered, whatever its outcome.</summary>
        public event Action<CommandResult> CommandAnswered;

        /// <summary>Every event. One that has its own C# event below raises that next.</summary>
        public event Action<SurvivalEvent> EventReceived;

        /// <summary>A state began; Detail names it.</summary>
        public event Action<SurvivalEvent> StateEntered;

        /// <summary>A state ended; Detail names it.</summary>
        public event Action<SurvivalEvent> StateLeft;

        /// <summary>An effect began; Detail names it.</summary>
        public event Action<SurvivalEvent> EffectStarted;

        /// <summary>An effect ended; Detail names it, and Reason says why.</summary>
        public event Action<SurvivalEvent> EffectEnded;

        /// <summary>An actor fell; Detail is the cause, and By who did it.</summary>
        public event Action<SurvivalEvent> Downed;

        /// <summary>An actor died; Detail is the cause, and By who did it.</summary>
        public event Action<SurvivalEvent> Died;

        /// <summary>A downed actor got up.</summary>
        public event Action<SurvivalEvent> Revived;

        /// <summary>An actor started anew.</summary>
        public event Action<SurvivalEvent> Respawned;

        /// <summary>A rule's emit; Detail is its name.</summary>
        public event Action<SurvivalEvent> Emitted;

        /// <summary>A player is in play, and has its values.</summary>
        public event Action<SurvivalEvent> PlayerReady;

        /// <summary>The daemon cannot be used; Detail says why.</summary>
        public event Action<SurvivalEvent> ProblemFound;

        /// <summary>Whether the values are live.</summary>
        public SurvivalState State => link.IsDisposed ? SurvivalState.Closed : Status.State;

        /// <summary>Why it is not attached.</summary>
        public SurvivalProblem Problem => Status.Problem;

        /// <summary>The same for people, or empty.</summary>
        public string ProblemMessage => link.Read(Status.Message);

        /// <summary>How many frames have been answered.</summary>
        public ulong AnsweredFrames => Status.Frames;

        /// <summary>How many commands have not been answered.</summary>
        public int WaitingCommands => (int)Status.Waiting;

        /// <summary>Those who have joined. Its type lets foreach run without garbage.</summary>
        public Dictionary<ulong, SurvivalPlayer>.ValueCollection Players => roster.Players.Values;

        Native.Status Status
        {
            get
            {
                Native.Status status = default(Native.Status);
                Native.survival_client_get_status(link.Handle, &status);
                return status;
            }
        }

        /// <summary>One of the options' Fields.</summary>
        public SurvivalField GetField(string name) => fields[roster.Fields.Find(name)];

        /// <summary>One of the options' Inputs.</summary>
        public SurvivalInput GetInput(string name) =>
            new SurvivalInput(roster.Inputs, roster.Inputs.Find(name));

        /// <summary>Keeps a player in play until it leaves. A repeat gives the same one.</summary>
        public SurvivalPlayer Join(string id, string archetype = null)
        {
            ulong handle = link.Join(id, archetype);
            return roster.Find(handle) ?? roster.Add(link, handle, id);
        }

        /// <summary>Null if no player of that id has joined.</summary>
        public SurvivalPlayer FindPlayer(string id) => roster.Find(link.Find(id));

        /// <summary>Queues any command that ONCE takes, reads too. Gives its ticket.</summary>
        public ulong Send(params string[] words) => link.Send(words);

        /// <summary>Takes what has arrived, sends what is queued, and raises the events.</summary>
        /// <param name="seconds">The frame's time, which moves a world in this process.</param>
        public void Update(double seconds)
        {
            RefuseInHandler();
            Native.News news;
            link.RunFrame(seconds, &news);
            roster.TakeChanges(news.Changes, news.ChangeCount);
            for (int i = 0; i < news.ResultCount; i++)
                results.Add(new CommandResult(news.Results + i, link.Reader));
            Raise(news.EventCount);
        }

        /// <summary>
        /// Sends what is queued, parks every player, detaches, and raises the last events. It gives
        /// false if the time ran out first, and may then be called again.
        /// </summary>
        public bool Close(TimeSpan wait)
        {
            RefuseInHandler();
            var code = link.Close(wait);
            if (code != SurvivalErrorCode.Timeout)
                link.Check(code);
            roster.TakeAllValues(link.Handle);
            Native.Result result;
            while (Native.survival_client_next_result(link.Handle, &result) != 0)
                results.Add(new CommandResult(&result, link.Reader));
            Raise(int.MaxValue);
            return code == SurvivalErrorCode.Ok;
        }

        /// <summary>Closes within CloseTimeout, raising nothing, and frees the client.</summary>
        public void Dispose()
        {
            if (link.IsDisposed)
                return;
            link.Close(closeTimeout);
            roster.RemoveAll();
            link.Dispose();
        }

        /// <summary>The world in this process, as of the last Update.</summary>
        public byte[] Save()
        {
            IntPtr data;
            UIntPtr size;
            link.Check(Native.survival_client_save(link.Handle, out data, out size));
            var bytes = new byte[(ulong)size];
            Marshal.Copy(data, bytes, 0, bytes.Length);
            GC.KeepAlive(link);
            return bytes;
        }

        /// <summary>Replaces the world in this process, and puts the players into it.</summary>
        public void Load(byte[] saved)
        {
            if (saved == null)
                throw new ArgumentNullException(nameof(saved));
            fixed (byte* data = saved)
                link.Check(Native.survival_client_load(link.Handle, data, (UIntPtr)saved.Length));
        }

        void RefuseInHandler()
        {
            if (isRaising)
                throw new InvalidOperationException("A handler cannot call Update or Close.");
        }

        // Each is taken just before it is raised, so a handler that throws loses none of the rest.
        void Raise(int mostEvents)
        {
            isRaising = true;
            try
            {
                while (!roster.Changes.IsEmpty)
                {
                    Roster.Change change = roster.Changes.Take();
                    if (!change.Player.HasLeft)
                        ValueChanged?.Invoke(change.Player, fields[change.Field]);
                }
                while (!results.IsEmpty && !link.IsDisposed)
                {
                    CommandResult result = results.Take();
                    CommandAnswered?.Invoke(result);
                }
                while (mostEvents-- > 0 && !link.IsDisposed && RaiseEvent())
                    continue;
            }
            finally
            {
                isRaising = false;
            }
        }

        bool RaiseEvent()
        {
            Native.Event next = default(Native.Event);
            if (Native.survival_client_next_event(link.Handle, &next) == 0)
                return false;
            SurvivalPlayer player = roster.Find(next.Player);
            if (next.Type == SurvivalEventType.Superseded && player != null &&
                Native.survival_client_id(link.Handle, next.Player) == null)
                roster.Remove(player);
            var happened = new SurvivalEvent(&next, player, link.Reader);
            EventReceived?.Invoke(happened);
            HandlersOf(happened.Type)?.Invoke(happened);
            return true;
        }

        Action<SurvivalEvent> HandlersOf(SurvivalEventType type)
        {
            switch (type)
            {
                case SurvivalEventType.StateEntered: return StateEntered;
                case SurvivalEventType.StateLeft: return StateLeft;
                case SurvivalEventType.EffectStarted: return EffectStarted;
                case SurvivalEventType.EffectEnded: return EffectEnded;
                case SurvivalEventType.Downed: return Downed;
                case SurvivalEventType.Died: return Died;
                case SurvivalEventType.Revived: return Revived;
                case SurvivalEventType.Respawned: return Respawned;
                case SurvivalEventType.Emitted: return Emitted;
                case SurvivalEventType.Ready: return PlayerReady;
                case SurvivalEventType.Problem: return ProblemFound;
                default: return null;
            }
        }
    }
}
