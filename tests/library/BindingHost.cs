// Takes one install through each part of the binding, and prints what it got.
using System;
using System.IO;
using System.Linq;
using System.Collections.Generic;
using System.Threading;
using Shipdiff;

static class BindingHost
{
    static void Print(Install install, Result result) =>
        Console.WriteLine($"{result}: {install.Summary}{install.Message}");

    static void ApplyWith(Install install, ProgressHandler handler)
    {
        install.Progress += handler;
        try
        {
            Print(install, install.Apply("patch"));
        }
        catch (InvalidDataException exception)
        {
            Console.WriteLine($"thrown: {exception.Message}");
        }
        install.Progress -= handler;
    }

    static void CancelFromAnotherThread(Install install)
    {
        var thread = new Thread(install.Cancel);
        thread.Start();
        thread.Join();
    }

    static void Main(string[] arguments)
    {
        Console.WriteLine($"shipdiff {Install.Version}");
        var install = new Install(arguments[0]) { KeepBackup = true, Jobs = 2 };
        install.SetKeyFile("absent.pub");
        Print(install, install.Apply("patch"));
        install.SetKey(File.ReadAllText("key.pub"));
        Print(install, install.Apply("patch", new CancellationToken(true)));
        ApplyWith(install, (phase, done, total) => CancelFromAnotherThread(install));
        ApplyWith(install, (phase, done, total) => { throw new InvalidDataException("by a handler"); });
        install.DryRun = true;
        Print(install, install.Apply("patch"));
        install.DryRun = false;

        var phases = new List<Phase>();
        ApplyWith(install, (phase, done, total) => { phases.Add(phase); GC.Collect(); });
        Console.WriteLine(string.Join(" ", phases.Distinct()));
        Print(install, install.Recover());
        Print(install, install.Rollback());
        Print(install, install.Rollback());
        install.KeepBackup = false;
        Print(install, install.Apply("patch"));

        install.SetChannel("beta");
        install.AddHeader("X-Player: 1");
        install.SetCaFile(null);
        install.LimitRate = 1 << 20;
        install.DryRun = true;
        Print(install, install.Update("feed"));
        install.DryRun = false;
        install.Repair = true;
        Print(install, install.Update("feed"));
        Print(install, install.Update("feed"));

        install.Dispose();
        try
        {
            install.Recover();
        }
        catch (ObjectDisposedException)
        {
            Console.WriteLine("disposed");
        }
    }
}
