// libshipdiff for .NET and Unity. Drop this file into a project, and put shipdiff.dll or
// libshipdiff.so beside the program (in Unity: under Assets/Plugins). libshipdiff(3) is the reference.
using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;

namespace Shipdiff
{
    public enum Result { Updated, Current, Available, Refused, Error }

    public enum Phase { Download, Check, Stage, Commit }

    /// <summary>Runs on the thread that made the call. The total is 0 while it is not known.</summary>
    public delegate void ProgressHandler(Phase phase, ulong done, ulong total);

    /// <summary>
    /// A folder to update. The calls block, so a launcher makes them on a thread of its own, one at
    /// a time. Any thread may call Cancel.
    /// </summary>
    public sealed class Install : IDisposable
    {
        readonly InstallHandle handle;

        public Install(string folder)
        {
            if (folder == null)
                throw new ArgumentNullException(nameof(folder));
            handle = Native.shipdiff_open(ToUtf8(folder));
            if (handle.IsInvalid)
                throw new OutOfMemoryException();
        }

        public static string Version => FromUtf8(Native.shipdiff_version());

        /// <summary>Nothing is changed. Apply checks and decodes; Update only looks for an update.</summary>
        public bool DryRun { get; set; }

        /// <summary>Apply keeps the old files for Rollback.</summary>
        public bool KeepBackup { get; set; }

        /// <summary>Update checks every file, and not only those that change.</summary>
        public bool Repair { get; set; }

        /// <summary>The most bytes a second that Update downloads; 0 for no limit.</summary>
        public ulong LimitRate { get; set; }

        /// <summary>The most threads to use; 0 is one for each processor.</summary>
        public uint Jobs { get; set; }

        /// <summary>Why the last call gave Refused or Error, or what Update found; else empty.</summary>
        public string Message => FromUtf8(Native.shipdiff_message(handle));

        /// <summary>What the last call did, if Message is empty.</summary>
        public string Summary => FromUtf8(Native.shipdiff_summary(handle));

        /// <summary>An exception from a handler cancels the call, which then throws it.</summary>
        public event ProgressHandler Progress;

        /// <summary>Accepts only patches that this key signed: the text of a minisign public key.</summary>
        public void SetKey(string text) => CheckSetting(Native.shipdiff_set_key(handle, ToUtf8(text)));

        public void SetKeyFile(string path) =>
            CheckSetting(Native.shipdiff_set_key_file(handle, ToUtf8(path)));

        /// <summary>The channel that Update follows; null for "stable".</summary>
        public void SetChannel(string name) =>
            CheckSetting(Native.shipdiff_set_channel(handle, ToUtf8(name)));

        /// <summary>Sends "Name: value" to the feed's host; null removes all headers.</summary>
        public void AddHeader(string header) =>
            CheckSetting(Native.shipdiff_add_header(handle, ToUtf8(header)));

        /// <summary>Trusts only the certificate authorities in this PEM file.</summary>
        public void SetCaFile(string path) =>
            CheckSetting(Native.shipdiff_set_ca_file(handle, ToUtf8(path)));

        /// <summary>Brings the folder to the channel's version. The feed is a URL or a folder.</summary>
        public Result Update(string feed, CancellationToken cancellation = default(CancellationToken))
        {
            byte[] location = ToUtf8(feed);
            return Run(() => Native.shipdiff_update(handle, location), cancellation);
        }

        /// <summary>If it is cancelled before the commit, it gives Error and changes nothing.</summary>
        public Result Apply(string patch, CancellationToken cancellation = default(CancellationToken))
        {
            byte[] path = ToUtf8(patch);
            return Run(() => Native.shipdiff_apply(handle, path), cancellation);
        }

        public Result Recover() => Run(() => Native.shipdiff_recover(handle), CancellationToken.None);

        public Result Rollback(CancellationToken cancellation = default(CancellationToken)) =>
            Run(() => Native.shipdiff_rollback(handle), cancellation);

        /// <summary>Stops the call that is running, unless it has begun to commit.</summary>
        public void Cancel() => Native.shipdiff_cancel(handle);

        public void Dispose() => handle.Dispose();

        sealed class Call
        {
            public Install Install;
            public CancellationToken Cancellation;
            public ExceptionDispatchInfo Thrown;
        }

        Result Run(Func<int> function, CancellationToken cancellation)
        {
            var call = new Call { Install = this, Cancellation = cancellation };
            GCHandle context = GCHandle.Alloc(call);
            try
            {
                Native.shipdiff_set_dry_run(handle, DryRun ? 1 : 0);
                Native.shipdiff_set_keep_backup(handle, KeepBackup ? 1 : 0);
                Native.shipdiff_set_repair(handle, Repair ? 1 : 0);
                Native.shipdiff_set_limit_rate(handle, LimitRate);
                Native.shipdiff_set_jobs(handle, Jobs);
                Native.shipdiff_set_progress(handle, Callback, GCHandle.ToIntPtr(context));
                using (cancellation.Register(Cancel))
                    function();
            }
            finally
            {
                context.Free();
            }
            call.Thrown?.Throw();
            return Native.shipdiff_last_result(handle);
        }

        // IL2CPP can call back only a static method, and the field keeps its delegate alive.
        static readonly Native.Progress Callback = OnProgress;

        [MonoPInvokeCallback(typeof(Native.Progress))]
        static void OnProgress(IntPtr context, Phase phase, ulong done, ulong total)
        {
            var call = (Call)GCHandle.FromIntPtr(context).Target;
            try
            {
                if (call.Thrown == null)
                    call.Install.Progress?.Invoke(phase, done, total);
            }
            catch (Exception exception) // It must not unwind through the library's frames.
            {
                call.Thrown = ExceptionDispatchInfo.Capture(exception);
            }
            // The token may have been cancelled before there was a call to cancel.
            bool mustStop = call.Thrown != null || call.Cancellation.IsCancellationRequested;
            if (mustStop)
                Native.shipdiff_cancel(call.Install.handle.DangerousGetHandle());
        }

        static void CheckSetting(int status)
        {
            if (status != 0)
                throw new OutOfMemoryException();
        }

        static byte[] ToUtf8(string text)
        {
            if (text != null && text.IndexOf('\0') >= 0)
                throw new ArgumentException("The text holds a NUL character.");
            return text == null ? null : Encoding.UTF8.GetBytes(text + "\0");
        }

        static string FromUtf8(IntPtr text)
        {
            int size = 0;
            while (Marshal.ReadByte(text, size) != 0)
                size++;
            var bytes = new byte[size];
            Marshal.Copy(text, bytes, 0, size);
            return Encoding.UTF8.GetString(bytes);
        }

        // Unity knows this attribute by its name, so the file needs no UnityEngine.
        [AttributeUsage(AttributeTargets.Method)]
        sealed class MonoPInvokeCallbackAttribute : Attribute
        {
            public MonoPInvokeCallbackAttribute(Type type) { }
        }

        // It is not closed while a call uses it, whichever thread disposes of it.
        sealed class InstallHandle : SafeHandle
        {
            public InstallHandle() : base(IntPtr.Zero, true) { }

            public override bool IsInvalid => handle == IntPtr.Zero;

            protected override bool ReleaseHandle()
            {
                Native.shipdiff_close(handle);
                return true;
            }
        }

        static class Native
        {
            const string Library = "shipdiff";
            const CallingConvention C = CallingConvention.Cdecl;

            [UnmanagedFunctionPointer(C)]
            public delegate void Progress(IntPtr context, Phase phase, ulong done, ulong total);

            [DllImport(Library, CallingConvention = C)]
            public static extern InstallHandle shipdiff_open(byte[] folder);

            [DllImport(Library, CallingConvention = C)]
            public static extern void shipdiff_close(IntPtr install);

            [DllImport(Library, CallingConvention = C)]
            public static extern int shipdiff_set_key(InstallHandle install, byte[] text);

            [DllImport(Library, CallingConvention = C)]
            public static extern int shipdiff_set_key_file(InstallHandle install, byte[] path);

            [DllImport(Library, CallingConvention = C)]
            public static extern void shipdiff_set_dry_run(InstallHandle install, int enabled);

            [DllImport(Library, CallingConvention = C)]
            public static extern void shipdiff_set_keep_backup(InstallHandle install, int enabled);

            [DllImport(Library, CallingConvention = C)]
            public static extern void shipdiff_set_jobs(InstallHandle install, uint threads);

            [DllImport(Library, CallingConvention = C)]
            public static extern void shipdiff_set_progress(
                InstallHandle install, Progress callback, IntPtr context);

            [DllImport(Library, CallingConvention = C)]
            public static extern int shipdiff_apply(InstallHandle install, byte[] patch);

            [DllImport(Library, CallingConvention = C)]
            public static extern int shipdiff_update(InstallHandle install, byte[] feed);

            [DllImport(Library, CallingConvention = C)]
            public static extern int shipdiff_set_channel(InstallHandle install, byte[] name);

            [DllImport(Library, CallingConvention = C)]
            public static extern int shipdiff_add_header(InstallHandle install, byte[] header);

            [DllImport(Library, CallingConvention = C)]
            public static extern int shipdiff_set_ca_file(InstallHandle install, byte[] path);

            [DllImport(Library, CallingConvention = C)]
            public static extern void shipdiff_set_limit_rate(InstallHandle install, ulong rate);

            [DllImport(Library, CallingConvention = C)]
            public static extern void shipdiff_set_repair(InstallHandle install, int enabled);

            [DllImport(Library, CallingConvention = C)]
            public static extern int shipdiff_recover(InstallHandle install);

            [DllImport(Library, CallingConvention = C)]
            public static extern int shipdiff_rollback(InstallHandle install);

            [DllImport(Library, CallingConvention = C)]
            public static extern void shipdiff_cancel(InstallHandle install);

            [DllImport(Library, CallingConvention = C)]
            public static extern void shipdiff_cancel(IntPtr install);

            [DllImport(Library, CallingConvention = C)]
            public static extern Result shipdiff_last_result(InstallHandle install);

            [DllImport(Library, CallingConvention = C)]
            public static extern IntPtr shipdiff_message(InstallHandle install);

            [DllImport(Library, CallingConvention = C)]
            public static extern IntPtr shipdiff_summary(InstallHandle install);

            [DllImport(Library, CallingConvention = C)]
            public static extern IntPtr shipdiff_version();
        }
    }
}
