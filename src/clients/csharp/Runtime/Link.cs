// Makes the native calls that take text or can fail, and turns their failures into exceptions.
using System;
using System.Runtime.CompilerServices;

namespace Survivald
{
    internal sealed unsafe class Link
    {
        public enum Verb { Act, Add, ApplyEffect }

        // Far more than the rules allow. It bounds what a call puts on the stack.
        const int MostArguments = 256;
        const double LargestNumber = 1e9;

        readonly Utf8Writer writer = new Utf8Writer();
        // These go with the next frame's one call, since each call from cold caches is dear.
        readonly Native.Change[] inputs = new Native.Change[256];
        int inputCount;
        bool isClosing;
        // The calls of every frame take this, which is quicker than the handle. Check comes after
        // each, and keeps the handle alive until then.
        void* pointer;

        public readonly Utf8Reader Reader = new Utf8Reader();
        public readonly ClientHandle Handle;

        public Link(SurvivalOptions options, NameList fields, NameList inputs)
        {
            int address = writer.Add(options.Address), rules = writer.Add(options.Rules);
            int password = writer.Add(options.Password), name = writer.Add(options.Name);
            int fieldList = writer.Add(fields.Joined), inputList = writer.Add(inputs.Joined);
            Native.Definition definition = Native.survival_client_default_def();
            definition.TimeoutMs = Milliseconds(options.Timeout);
            definition.RetryMs = Milliseconds(options.RetryInterval);
            Native.Error error = default(Native.Error);
            fixed (byte* texts = writer.Bytes)
            {
                definition.Address = Utf8Writer.At(texts, address);
                definition.Rules = Utf8Writer.At(texts, rules);
                definition.Password = Utf8Writer.At(texts, password);
                definition.Name = Utf8Writer.At(texts, name);
                definition.Fields = Utf8Writer.At(texts, fieldList);
                definition.Inputs = Utf8Writer.At(texts, inputList);
                Handle = Native.survival_client_create(&definition, &error);
            }
            if (Handle.IsInvalid)
                throw new SurvivalException(error.Code, Reader.Read(error.Message));
            pointer = (void*)Handle.DangerousGetHandle();
        }

        public bool IsDisposed => pointer == null;

        void* Pointer => pointer != null ? pointer : RefuseDisposed();

        static void* RefuseDisposed() => throw new ObjectDisposedException(nameof(SurvivalClient));

        public void Dispose()
        {
            pointer = null;
            Handle.Dispose();
        }

        static int Milliseconds(TimeSpan time) =>
            (int)Math.Max(0, Math.Min(time.TotalMilliseconds, int.MaxValue));

        // The text is the native client's, which must not be finalized meanwhile.
        public string Read(byte* text)
        {
            string copy = Reader.Read(text);
            GC.KeepAlive(Handle);
            return copy;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Check(SurvivalErrorCode code)
        {
            GC.KeepAlive(Handle);
            if (code != SurvivalErrorCode.Ok)
                throw Failure(code);
        }

        SurvivalException Failure(SurvivalErrorCode code) =>
            new SurvivalException(code, Read(Native.survival_client_error_message(Handle)));

        public void SetInput(ulong player, int input, double value)
        {
            if (inputCount == inputs.Length)
                PassInputsOn();
            if (value >= -LargestNumber && value <= LargestNumber && !isClosing)
                inputs[inputCount++] = new Native.Change(player, input, value);
            else // the native client says what is wrong
                Check(Native.survival_client_set_input(Handle, player, input, value));
        }

        // Only a player who has left since can be refused, and its inputs no longer matter.
        void PassInputsOn()
        {
            for (int i = 0; i < inputCount; i++)
            {
                Native.Change input = inputs[i];
                Native.survival_client_set_input(Handle, input.Player, input.Field, input.Value);
            }
            inputCount = 0;
        }

        public void RunFrame(double seconds, Native.News* news)
        {
            int count = inputCount;
            inputCount = 0;
            fixed (Native.Change* first = inputs)
                Check(Native.survival_client_run_frame(Pointer, first, count, seconds, news));
        }

        public SurvivalErrorCode Close(TimeSpan wait)
        {
            PassInputsOn();
            isClosing = true;
            return Native.survival_client_close(Handle, Milliseconds(wait));
        }

        public ulong Join(string id, string archetype)
        {
            writer.Start(id, nameof(id));
            int kind = writer.Add(archetype);
            ulong player;
            fixed (byte* texts = writer.Bytes)
            {
                byte* name = Utf8Writer.At(texts, kind);
                Check(Native.survival_client_join(Handle, texts, name, out player));
            }
            return player;
        }

        public ulong Find(string id)
        {
            writer.Start(id, nameof(id));
            fixed (byte* text = writer.Bytes)
                return Native.survival_client_find(Handle, text);
        }

        public void Leave(ulong player, string reason)
        {
            writer.Start(reason, nameof(reason));
            fixed (byte* text = writer.Bytes)
                Check(Native.survival_client_leave(Handle, player, text));
        }

        public ulong RemoveEffect(ulong player, string effect)
        {
            writer.Start(effect, nameof(effect));
            ulong ticket;
            fixed (byte* text = writer.Bytes)
                Check(Native.survival_client_remove_effect(Handle, player, text, out ticket));
            return ticket;
        }

        public ulong Send(string[] words)
        {
            if (words == null || Array.IndexOf(words, null) >= 0)
                throw new ArgumentNullException(nameof(words));
            var pointers = new IntPtr[words.Length];
            writer.Clear();
            for (int i = 0; i < words.Length; i++)
                pointers[i] = (IntPtr)writer.Add(words[i]);
            ulong ticket;
            fixed (byte* texts = writer.Bytes)
            fixed (IntPtr* list = pointers)
            {
                for (int i = 0; i < words.Length; i++)
                    list[i] = (IntPtr)(texts + (int)list[i]);
                var count = (UIntPtr)words.Length;
                Check(Native.survival_client_send(Handle, (byte**)list, count, out ticket));
            }
            return ticket;
        }

        // `amount` is what to add, or an effect's milliseconds.
        public ulong Change(Verb verb, ulong player, string name, double amount,
                            RuleArgument argument, string cause, string by)
        {
            writer.Start(name, nameof(name));
            int row = writer.Add(argument.Row);
            var only = new Native.Argument { Number = argument.Number };
            return Queue(verb, player, amount, &only, &row, argument.IsGiven ? 1 : 0, cause, by);
        }

        public ulong Change(Verb verb, ulong player, string name, double amount,
                            RuleArgument[] arguments, string cause, string by)
        {
            int count = arguments == null ? 0 : arguments.Length;
            if (count > MostArguments)
                throw new ArgumentException("There are too many arguments.", nameof(arguments));
            writer.Start(name, nameof(name));
            int* rows = stackalloc int[count + 1];
            Native.Argument* list = stackalloc Native.Argument[count + 1];
            for (int i = 0; i < count; i++)
            {
                rows[i] = writer.Add(arguments[i].Row);
                list[i].Number = arguments[i].Number;
            }
            return Queue(verb, player, amount, list, rows, count, cause, by);
        }

        // The writer holds the name, and at `rows` the arguments' texts.
        ulong Queue(Verb verb, ulong player, double amount, Native.Argument* list, int* rows,
                    int count, string cause, string by)
        {
            int causeText = writer.Add(cause), byText = writer.Add(by);
            ulong ticket;
            fixed (byte* texts = writer.Bytes)
            {
                for (int i = 0; i < count; i++)
                    list[i].Row = Utf8Writer.At(texts, rows[i]);
                Native.Details details;
                details.Arguments = list;
                details.Count = (UIntPtr)(uint)count;
                details.Cause = Utf8Writer.At(texts, causeText);
                details.By = Utf8Writer.At(texts, byText);
                if (verb == Verb.Act)
                    Check(Native.survival_client_act(Pointer, player, texts, &details, &ticket));
                else if (verb == Verb.Add)
                    Check(Native.survival_client_add(
                        Pointer, player, texts, amount, &details, &ticket));
                else
                    Check(Native.survival_client_apply_effect(
                        Pointer, player, texts, (long)amount, &details, &ticket));
            }
            return ticket;
        }
    }
}
