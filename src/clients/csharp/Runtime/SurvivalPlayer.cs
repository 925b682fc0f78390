using System;
using System.Runtime.CompilerServices;

namespace Survivald
{
    /// <summary>
    /// A player whom the client keeps in play. Its commands are queued, and run once and in order.
    /// Each gives the ticket of its <see cref="CommandResult"/>.
    /// </summary>
    public sealed class SurvivalPlayer
    {
        readonly Roster roster;
        readonly Link link;
        // Its row holds its values and then its inputs. They are copies, so that a player who has
        // left reads no freed memory.
        readonly double[] block;
        readonly int valuesAt, inputsAt;
        string[] texts; // from the first that is asked for

        internal readonly ulong Handle;

        internal SurvivalPlayer(Roster roster, Link link, ulong handle, string id, double[] block,
                                int rowAt)
        {
            this.roster = roster;
            this.link = link;
            this.block = block;
            Handle = handle;
            Id = id;
            valuesAt = rowAt;
            inputsAt = rowAt + roster.Fields.Names.Length;
        }

        /// <summary>The actor's id.</summary>
        public string Id { get; }

        /// <summary>For the game's own use, such as the object that shows this player.</summary>
        public object Tag { get; set; }

        /// <summary>Whether its first values have come.</summary>
        public bool HasValues { get; private set; }

        /// <summary>Whether it has left. Its last numbers can still be read.</summary>
        public bool HasLeft { get; internal set; }

        /// <summary>A field's last known number; NaN for text, and until HasValues.</summary>
        public double this[SurvivalField field]
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get { return block[valuesAt + roster.Fields.Find(field.List, field.Position)]; }
        }

        /// <summary>The same, by name.</summary>
        public double this[string field] => block[valuesAt + roster.Fields.Find(field)];

        /// <summary>A field that is text, such as life or states; otherwise null.</summary>
        public string GetText(SurvivalField field) =>
            GetText(roster.Fields.Find(field.List, field.Position));

        /// <summary>The same, by name.</summary>
        public string GetText(string field) => GetText(roster.Fields.Find(field));

        /// <summary>Call it every frame if you like: only a value that differs is sent.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void SetInput(SurvivalInput input, double value) =>
            SetInput(roster.Inputs.Find(input.List, input.Position), value);

        /// <summary>The same, by name.</summary>
        public void SetInput(string input, double value) =>
            SetInput(roster.Inputs.Find(input), value);

        /// <summary>Does an action. The result is 1, or 0 if the rules refused it.</summary>
        public ulong Act(string action, RuleArgument argument = default(RuleArgument),
                         string cause = null, string by = null) =>
            link.Change(Link.Verb.Act, Handle, action, 0, argument, cause, by);

        /// <summary>The same, with several arguments.</summary>
        public ulong Act(string action, RuleArgument[] arguments, string cause = null,
                         string by = null) =>
            link.Change(Link.Verb.Act, Handle, action, 0, arguments, cause, by);

        /// <summary>Adds to a stat. The result is its new value.</summary>
        public ulong Add(string stat, double amount, string cause = null, string by = null) =>
            link.Change(Link.Verb.Add, Handle, stat, amount, default(RuleArgument), cause, by);

        /// <summary>By default it lasts its own time. The result is its stacks.</summary>
        public ulong ApplyEffect(string effect, RuleArgument argument = default(RuleArgument),
                                 TimeSpan? duration = null, string by = null) =>
            link.Change(Link.Verb.ApplyEffect, Handle, effect, InMs(duration), argument, null, by);

        /// <summary>The same, with several arguments.</summary>
        public ulong ApplyEffect(string effect, RuleArgument[] arguments, TimeSpan? duration = null,
                                 string by = null) =>
            link.Change(Link.Verb.ApplyEffect, Handle, effect, InMs(duration), arguments, null, by);

        /// <summary>Ends every instance of an effect.</summary>
        public ulong RemoveEffect(string effect) => link.RemoveEffect(Handle, effect);

        /// <summary>Ends its effects, and gives it its start values again.</summary>
        public ulong Respawn()
        {
            ulong ticket;
            link.Check(Native.survival_client_respawn(link.Handle, Handle, out ticket));
            return ticket;
        }

        /// <summary>"quit" parks it, and "destroyed" deletes it. A repeat does nothing.</summary>
        public void Leave(string reason = "quit")
        {
            if (HasLeft)
                return;
            link.Leave(Handle, reason);
            roster.Remove(this);
        }

        /// <summary>Its id.</summary>
        public override string ToString() => Id;

        internal void Take(int field, double value)
        {
            block[valuesAt + field] = value;
            if (texts != null)
                texts[field] = null;
            HasValues = true;
        }

        static double InMs(TimeSpan? duration) =>
            duration.HasValue ? Math.Max(0, duration.Value.TotalMilliseconds) : -1;

        // Text is fetched only when it is asked for, since a new string is garbage.
        unsafe string GetText(int field)
        {
            texts = texts ?? new string[inputsAt - valuesAt];
            if (texts[field] == null && !HasLeft)
                texts[field] = link.Read(Native.survival_client_text(link.Handle, Handle, field));
            return texts[field];
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        void SetInput(int input, double value)
        {
            if (block[inputsAt + input] != value && !HasLeft)
                ChangeInput(input, value);
        }

        void ChangeInput(int input, double value)
        {
            link.SetInput(Handle, input, value);
            block[inputsAt + input] = value;
        }
    }
}
