// Carries text to and from the native client without making garbage.
using System;
using System.Runtime.CompilerServices;
using System.Text;

namespace Survivald
{
    // The texts of one call. They are known by their offsets, since the buffer moves as it grows.
    internal sealed unsafe class Utf8Writer
    {
        const int NoText = -1;
        const int MostBytesPerChar = 3;
        static readonly Encoding Strict = new UTF8Encoding(false, true);

        byte[] bytes = new byte[1024];
        int size;

        public byte[] Bytes => bytes;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static byte* At(byte* start, int offset) => offset == NoText ? null : start + offset;

        // Drops the last call's texts, and adds one that must be given. Its offset is 0.
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Start(string text, string parameter)
        {
            if (text == null)
                throw new ArgumentNullException(parameter);
            Clear();
            Add(text);
        }

        public void Clear() => size = 0;

        public int Add(string text)
        {
            if (text == null)
                return NoText;
            int offset = size;
            int most = checked(size + MostBytesPerChar * text.Length + 1);
            if (most > bytes.Length)
                Array.Resize(ref bytes, Math.Max(most, 2 * bytes.Length));
            // Names are short and nearly always ASCII, and the encoder is slow from cold caches.
            int done = 0;
            for (; done < text.Length && text[done] > 0 && text[done] < 128; done++)
                bytes[size++] = (byte)text[done];
            if (done < text.Length)
                Encode(text, done);
            bytes[size++] = 0;
            return offset;
        }

        void Encode(string text, int start)
        {
            if (text.IndexOf('\0') >= 0)
                throw new ArgumentException("A text for survivald cannot hold a NUL character.");
            size += Strict.GetBytes(text, start, text.Length - start, bytes, size);
        }
    }

    // Gives the same string for the same short text, since events repeat a few names and ids.
    internal sealed unsafe class Utf8Reader
    {
        const int LongestKept = 128;
        const int Sets = 1024;
        const int Ways = 4;

        readonly string[] kept = new string[Sets * Ways];
        readonly char[] characters = new char[LongestKept + 1];

        public string Read(byte* text)
        {
            if (text == null)
                return null;
            int size = 0;
            uint hash = 2166136261; // FNV-1a
            for (; text[size] != 0; size++)
                hash = unchecked((hash ^ text[size]) * 16777619);
            if (size == 0)
                return "";
            if (size > LongestKept)
                return Encoding.UTF8.GetString(text, size);
            int length;
            fixed (char* start = characters)
                length = Encoding.UTF8.GetChars(text, size, start, characters.Length);
            int first = (int)(hash % Sets) * Ways;
            for (int way = first; way < first + Ways; way++)
            {
                if (Matches(kept[way], length))
                    return kept[way];
            }
            Array.Copy(kept, first, kept, first + 1, Ways - 1);
            return kept[first] = new string(characters, 0, length);
        }

        bool Matches(string text, int length)
        {
            if (text == null || text.Length != length)
                return false;
            int same = 0;
            while (same < length && text[same] == characters[same])
                same++;
            return same == length;
        }
    }
}
