// The game's players by their native handles, and their copies of the values.
using System;
using System.Collections.Generic;

namespace Survivald
{
    internal sealed unsafe class Roster
    {
        public struct Change
        {
            public SurvivalPlayer Player;
            public int Field;
        }

        const int RowsPerBlock = 32;

        // Players' numbers lie side by side in blocks, so that a frame touches few cache lines.
        double[] block = new double[0];
        int blockUsed;
        SurvivalPlayer[] bySlot = new SurvivalPlayer[16];

        public readonly NameList Fields, Inputs;
        public readonly Dictionary<ulong, SurvivalPlayer> Players =
            new Dictionary<ulong, SurvivalPlayer>();
        public readonly Backlog<Change> Changes = new Backlog<Change>();

        public Roster(SurvivalOptions options)
        {
            Fields = new NameList(nameof(options.Fields), options.Fields);
            Inputs = new NameList(nameof(options.Inputs), options.Inputs);
            if (Fields.Names.Length == 0)
                throw new ArgumentException("SurvivalOptions.Fields must name at least one field.");
        }

        public SurvivalPlayer Find(ulong handle)
        {
            SurvivalPlayer player;
            Players.TryGetValue(handle, out player);
            return player;
        }

        public SurvivalPlayer Add(Link link, ulong handle, string id)
        {
            int rowSize = Fields.Names.Length + Inputs.Names.Length;
            if (blockUsed == block.Length)
            {
                block = new double[RowsPerBlock * rowSize];
                blockUsed = 0;
                for (int i = 0; i < block.Length; i++)
                    block[i] = double.NaN;
            }
            var player = new SurvivalPlayer(this, link, handle, id, block, blockUsed);
            blockUsed += rowSize;
            if (SlotOf(handle) >= bySlot.Length)
                Array.Resize(ref bySlot, 2 * SlotOf(handle));
            return bySlot[SlotOf(handle)] = Players[handle] = player;
        }

        static int SlotOf(ulong handle) => unchecked((int)handle);

        public void Remove(SurvivalPlayer player)
        {
            player.HasLeft = true;
            if (bySlot[SlotOf(player.Handle)] == player)
                bySlot[SlotOf(player.Handle)] = null;
            Players.Remove(player.Handle);
        }

        public void RemoveAll()
        {
            foreach (SurvivalPlayer player in Players.Values)
                player.HasLeft = true;
            Players.Clear();
        }

        public void TakeChanges(Native.Change* change, int count)
        {
            for (Native.Change* end = change + count; change < end; change++)
            {
                SurvivalPlayer player = bySlot[SlotOf(change->Player)];
                if (player == null || player.Handle != change->Player)
                    continue;
                player.Take(change->Field, change->Value);
                Changes.Add(new Change { Player = player, Field = change->Field });
            }
        }

        // For after a close, which is many updates and lists only the last one's changes.
        public void TakeAllValues(ClientHandle client)
        {
            foreach (SurvivalPlayer player in Players.Values)
            {
                double* values = Native.survival_client_values(client, player.Handle);
                for (int field = 0; values != null && field < Fields.Names.Length; field++)
                    player.Take(field, values[field]);
            }
            GC.KeepAlive(client);
        }
    }
}
