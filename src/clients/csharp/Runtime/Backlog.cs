// What the game has yet to be told, oldest first. From cold caches it is quicker than a Queue.
using System;
using System.Runtime.CompilerServices;

namespace Survivald
{
    internal sealed class Backlog<T> where T : struct
    {
        T[] items = new T[16];
        int head, count;

        public bool IsEmpty => head == count;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Add(T item)
        {
            if (count == items.Length)
                Array.Resize(ref items, 2 * count);
            items[count++] = item;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public T Take()
        {
            T item = items[head];
            items[head++] = default(T);
            if (head == count)
                head = count = 0;
            return item;
        }
    }
}
