# Steps through one execution of Heddle's. `heddle replay --gdb` loads this file; any other gdb may `source` it.

# The runtime takes the program's system calls through SIGSYS.
handle SIGSYS nostop noprint pass
set print thread-events off
set width 0
set breakpoint pending on

python
import itertools

import gdb


class Heddle:
    """What the commands share."""

    # The standard library, test frameworks and the harness, as in the reports.
    NOT_THE_USERS = ("/include/c++/", "/bits/", "/include/gtest/", "/include/gmock/", "/catch2/", "/catch.hpp",
                     "/doctest.h", "/include/heddle/", "heddle-harness.cpp", "harness_support")
    breakpoints = []
    pending_step = None  # For a run that has yet to start.

    @staticmethod
    def variable(name):
        return f"*(unsigned *) &__heddle_{name}"

    @classmethod
    def get(cls, name):
        return int(gdb.parse_and_eval(cls.variable(name)))

    @classmethod
    def set(cls, name, value):
        gdb.parse_and_eval(f"{cls.variable(name)} = {value}")

    @classmethod
    def is_users(cls, frame):
        source = frame.find_sal().symtab
        library = gdb.solib_name(frame.pc()) or ""
        if source is None or any(name in library for name in ("libheddle", "libc.so", "libstdc++")):
            return False
        return not any(part in source.fullname() for part in cls.NOT_THE_USERS)

    @classmethod
    def user_frames(cls):
        frame = gdb.newest_frame()
        while frame is not None:
            if cls.is_users(frame):
                yield frame
            try:
                frame = frame.older()
            except gdb.error:
                return

    @classmethod
    def on_library(cls, event):
        if "libheddle_rt" in event.new_objfile.filename and not cls.breakpoints:
            cls.breakpoints = [HeddleStart(), HeddleStop("__heddle_on_pause"), HeddleStop("__heddle_on_failure")]

    @classmethod
    def on_stop(cls, event):
        """A stop inside the runtime is shown in the code that led to it."""
        ours = [point.location for point in getattr(event, "breakpoints", ()) if isinstance(point, HeddleStop)]
        if not ours and not isinstance(event, gdb.SignalEvent):
            return
        cls.set("pause_at_step", 0xFFFFFFFF)
        cls.set("pause_at_switch", 0)
        if "__heddle_on_failure" in ours:
            cls.select_failing_thread()
        thread = cls.get("thread")
        print(f"heddle: step {cls.get('step')}, {f'thread {thread}' if thread else 'the main thread'}")
        frame = next(cls.user_frames(), None)
        if frame is not None:
            frame.select()
            gdb.execute("frame")

    @classmethod
    def select_failing_thread(cls):
        """A hang is noticed by whichever thread ran last, which may have finished."""
        wanted = cls.get("thread_id")
        for thread in gdb.selected_inferior().threads():
            if thread.ptid[1] == wanted:
                thread.switch()

    @classmethod
    def resume(cls, name, value):
        cls.set(name, value)
        gdb.execute("continue")


class HeddleStop(gdb.Breakpoint):
    def __init__(self, function):
        super().__init__(function, internal=True)
        self.silent = True


class HeddleStart(gdb.Breakpoint):
    """Before the execution's first step."""

    def __init__(self):
        super().__init__("__heddle_on_start", internal=True)

    def stop(self):
        Heddle.set("has_script", 1)
        if Heddle.pending_step is not None:
            Heddle.set("pause_at_step", Heddle.pending_step)
        Heddle.pending_step = None
        return False


class HeddleStep(gdb.Command):
    """Go to step N of the schedule, or else to the next: heddle-step [N]

Steps are numbered as by `heddle replay --events`. An earlier one is reached by running the program again."""

    def __init__(self):
        super().__init__("heddle-step", gdb.COMMAND_RUNNING)

    def invoke(self, argument, from_tty):
        if argument and not (argument.isdecimal() and int(argument) < 0xFFFFFFFF):
            raise gdb.GdbError("heddle-step takes the number of a step")
        now = Heddle.get("step") if gdb.selected_inferior().pid else None
        step = int(argument) if argument else (now or 0) + 1
        if now is not None and step > now:
            Heddle.resume("pause_at_step", step)
        else:
            Heddle.pending_step = step
            gdb.execute("with confirm off -- run")


class HeddleSwitch(gdb.Command):
    """Go to the first event of the next thread that runs."""

    def __init__(self):
        super().__init__("heddle-switch", gdb.COMMAND_RUNNING)

    def invoke(self, argument, from_tty):
        if not gdb.selected_inferior().pid:
            raise gdb.GdbError("The execution has ended; heddle-step N starts it again.")
        Heddle.resume("pause_at_switch", 1)


class HeddleBacktrace:
    """Leaves out the frames through which a thread entered the runtime. `bt -no-filters` has them all."""

    def __init__(self):
        self.name, self.priority, self.enabled = "heddle", 100, True
        gdb.frame_filters[self.name] = self

    def filter(self, frames):
        inner = []
        for frame in frames:
            if Heddle.is_users(frame.inferior_frame()):
                in_runtime = any("libheddle" in (gdb.solib_name(one.inferior_frame().pc()) or "") for one in inner)
                return itertools.chain([] if in_runtime else inner, [frame], frames)
            inner.append(frame)
        return iter(inner)


class HeddleThreads(gdb.Command):
    """Show where each thread is in your own code: info threads [ID...]

This takes the place of gdb's command, which would show every thread inside Heddle's runtime."""

    def __init__(self):
        super().__init__("info threads", gdb.COMMAND_STATUS)

    def invoke(self, argument, from_tty):
        wanted = argument.split()
        if not all(word.isdecimal() for word in wanted):
            raise gdb.GdbError("info threads takes the numbers of threads")
        selected = gdb.selected_thread()
        if selected is None:
            print("No threads.")
            return
        selected_frame = gdb.selected_frame()
        try:
            for thread in sorted(gdb.selected_inferior().threads(), key=lambda thread: thread.num):
                if not wanted or str(thread.num) in wanted:
                    thread.switch()
                    self.show(thread, thread == selected, bool(wanted))
        finally:
            selected.switch()
            selected_frame.select()

    @staticmethod
    def show(thread, is_selected, is_wanted):
        frame = next(Heddle.user_frames(), None)
        # The runtime keeps spare threads, and those of the program that have ended.
        if frame is None and not is_selected and not is_wanted:
            return
        line = frame and frame.find_sal()
        place = f"{frame.name()} at {line.symtab.filename}:{line.line}" if frame else "outside your code"
        print(f"{'*' if is_selected else ' '} {thread.num} Thread (LWP {thread.ptid[1]}) {place}")


HeddleStep()
HeddleSwitch()
HeddleBacktrace()
HeddleThreads()
gdb.events.stop.connect(Heddle.on_stop)
gdb.events.new_objfile.connect(Heddle.on_library)
end

echo heddle: `heddle-step N` goes to a step, earlier or later, and `heddle-switch` to the next switch.\n
