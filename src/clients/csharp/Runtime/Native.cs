// The declarations of survival_client.h. Every struct is blittable, so no call makes garbage.
using System;
using System.Runtime.InteropServices;

namespace Survivald
{
    // Frees the native client once, and not while a call is using it.
    internal sealed class ClientHandle : SafeHandle
    {
        public ClientHandle() : base(IntPtr.Zero, true) { }

        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle()
        {
            Native.survival_client_destroy(handle);
            return true;
        }
    }

    internal static unsafe class Native
    {
        const string Library = "survival_client";
        const CallingConvention C = CallingConvention.Cdecl;

        [StructLayout(LayoutKind.Sequential)]
        public struct Definition
        {
            public byte* Address, Rules, Password, Name, Fields, Inputs;
            public int TimeoutMs, RetryMs;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Error
        {
            public SurvivalErrorCode Code;
            public fixed byte Message[1024];
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Status
        {
            public SurvivalState State;
            public SurvivalProblem Problem;
            public byte* Message;
            public ulong Frames;
            public uint Waiting, Players;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Change
        {
            public ulong Player;
            public double Value;
            public int Field;

            public Change(ulong player, int field, double value)
            {
                Player = player;
                Value = value;
                Field = field;
            }
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct News
        {
            public Change* Changes;
            public Result* Results;
            public int ChangeCount, ResultCount, EventCount;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Argument
        {
            public byte* Row;
            public double Number;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Details
        {
            public Argument* Arguments;
            public UIntPtr Count;
            public byte* Cause, By;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Result
        {
            public ulong Ticket;
            public double Number;
            public byte* Text;
            public CommandOutcome Outcome;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Event
        {
            public ulong Id;
            public long TimeMs;
            public ulong Player;
            public byte* Name, Actor, Detail, By, Key, Reason;
            public SurvivalEventType Type;
            public SurvivalProblem Problem;
        }

        [DllImport(Library, CallingConvention = C)]
        public static extern Definition survival_client_default_def();

        [DllImport(Library, CallingConvention = C)]
        public static extern ClientHandle survival_client_create(
            Definition* definition, Error* error);

        [DllImport(Library, CallingConvention = C)]
        public static extern SurvivalErrorCode survival_client_run_frame(
            void* client, Change* inputs, int count, double seconds, News* news);

        [DllImport(Library, CallingConvention = C)]
        public static extern SurvivalErrorCode survival_client_close(
            ClientHandle client, int waitMs);

        [DllImport(Library, CallingConvention = C)]
        public static extern void survival_client_destroy(IntPtr client);

        [DllImport(Library, CallingConvention = C)]
        public static extern byte* survival_client_error_message(ClientHandle client);

        [DllImport(Library, CallingConvention = C)]
        public static extern void survival_client_get_status(ClientHandle client, Status* status);

        [DllImport(Library, CallingConvention = C)]
        public static extern SurvivalErrorCode survival_client_join(
            ClientHandle client, byte* id, byte* archetype, out ulong player);

        [DllImport(Library, CallingConvention = C)]
        public static extern SurvivalErrorCode survival_client_leave(
            ClientHandle client, ulong player, byte* reason);

        [DllImport(Library, CallingConvention = C)]
        public static extern ulong survival_client_find(ClientHandle client, byte* id);

        [DllImport(Library, CallingConvention = C)]
        public static extern byte* survival_client_id(ClientHandle client, ulong player);

        [DllImport(Library, CallingConvention = C)]
        public static extern double* survival_client_values(ClientHandle client, ulong player);

        [DllImport(Library, CallingConvention = C)]
        public static extern byte* survival_client_text(
            ClientHandle client, ulong player, int field);

        [DllImport(Library, CallingConvention = C)]
        public static extern SurvivalErrorCode survival_client_set_input(
            ClientHandle client, ulong player, int input, double value);

        [DllImport(Library, CallingConvention = C)]
        public static extern SurvivalErrorCode survival_client_send(
            ClientHandle client, byte** words, UIntPtr count, out ulong ticket);

        [DllImport(Library, CallingConvention = C)]
        public static extern SurvivalErrorCode survival_client_act(
            void* client, ulong player, byte* action, Details* details, ulong* ticket);

        [DllImport(Library, CallingConvention = C)]
        public static extern SurvivalErrorCode survival_client_add(
            void* client, ulong player, byte* stat, double amount, Details* details,
            ulong* ticket);

        [DllImport(Library, CallingConvention = C)]
        public static extern SurvivalErrorCode survival_client_apply_effect(
            void* client, ulong player, byte* effect, long durationMs, Details* details,
            ulong* ticket);

        [DllImport(Library, CallingConvention = C)]
        public static extern SurvivalErrorCode survival_client_remove_effect(
            ClientHandle client, ulong player, byte* effect, out ulong ticket);

        [DllImport(Library, CallingConvention = C)]
        public static extern SurvivalErrorCode survival_client_respawn(
            ClientHandle client, ulong player, out ulong ticket);

        [DllImport(Library, CallingConvention = C)]
        public static extern int survival_client_next_result(ClientHandle client, Result* result);

        [DllImport(Library, CallingConvention = C)]
        public static extern int survival_client_next_event(ClientHandle client, Event* next);

        [DllImport(Library, CallingConvention = C)]
        public static extern SurvivalErrorCode survival_client_save(
            ClientHandle client, out IntPtr data, out UIntPtr size);

        [DllImport(Library, CallingConvention = C)]
        public static extern SurvivalErrorCode survival_client_load(
            ClientHandle client, byte* data, UIntPtr size);
    }
}
