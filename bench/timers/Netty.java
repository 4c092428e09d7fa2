import io.netty.util.HashedWheelTimer;
import io.netty.util.Timeout;
import io.netty.util.TimerTask;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.lang.management.ManagementFactory;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Obeys the commands of work.go. Its arguments are the tick, in milliseconds, and the slots. */
public class Netty {
    static final int ADD = 0, CANCEL = 1, RESET = 2, GATHER = 3, AWAIT = 4, HEAP = 5, ALLOCATED = 6;

    static final AtomicLong fired = new AtomicLong();
    static final Semaphore allFired = new Semaphore(0);
    static HashedWheelTimer wheel;
    static Timeout[] timers;
    static long[] steps; // pairs of a timer and its delay
    static final TimerTask callback = timeout -> {
        if (fired.incrementAndGet() == timers.length) allFired.release();
    };

    public static void main(String[] args) throws Exception {
        var in = new DataInputStream(new BufferedInputStream(System.in));
        var out = new DataOutputStream(System.out);
        timers = new Timeout[(int) in.readLong()];
        steps = new long[2 * (int) in.readLong()];
        for (int i = 0; i < steps.length; i++) steps[i] = in.readLong();
        long empty = heapInUse();
        wheel = new HashedWheelTimer(Long.parseLong(args[0]), TimeUnit.MILLISECONDS, Integer.parseInt(args[1]));
        try {
            while (true) {
                int op = (int) in.readLong(), from = (int) in.readLong(), to = (int) in.readLong();
                long at = in.readLong();
                long answer = switch (op) {
                    case ADD -> drained(add(from, to));
                    case CANCEL -> drained(cancel(from, to));
                    case RESET -> drained(reset(from, to));
                    case GATHER -> drained(gather(from, to, at));
                    case AWAIT -> { allFired.acquire(); yield fired.getAndSet(0); }
                    case HEAP -> heapInUse() - empty;
                    case ALLOCATED -> allocated();
                    default -> throw new IllegalArgumentException("op " + op);
                };
                out.writeLong(answer);
                out.flush();
            }
        } catch (EOFException end) {
            // No command is left.
        } finally {
            wheel.stop();
        }
    }

    static long add(int from, int to) {
        for (int i = from; i < to; i++) {
            timers[(int) steps[2 * i]] = wheel.newTimeout(callback, steps[2 * i + 1], TimeUnit.NANOSECONDS);
        }
        return to - from;
    }

    static long cancel(int from, int to) {
        long pending = 0;
        for (int i = from; i < to; i++) {
            if (timers[(int) steps[2 * i]].cancel()) pending++;
        }
        return pending;
    }

    static long reset(int from, int to) {
        long pending = 0;
        for (int i = from; i < to; i++) {
            if (replace((int) steps[2 * i], steps[2 * i + 1])) pending++;
        }
        return pending;
    }

    static long gather(int from, int to, long unixNanos) {
        long at = System.nanoTime() + unixNanos - ChronoUnit.NANOS.between(Instant.EPOCH, Instant.now());
        long pending = 0;
        for (int i = from; i < to; i++) {
            if (replace((int) steps[2 * i], at - System.nanoTime())) pending++;
        }
        return pending;
    }

    /** Netty has no reset: its users cancel and add. */
    static boolean replace(int timer, long delay) {
        boolean pending = timers[timer].cancel();
        timers[timer] = wheel.newTimeout(callback, delay, TimeUnit.NANOSECONDS);
        return pending;
    }

    /**
     * Returns answer once the worker has emptied its queues. The first marker waits behind
     * every addition, and the second sees a whole tick, which begins with the cancellations.
     */
    static long drained(long answer) throws InterruptedException {
        var reached = new Semaphore(0);
        for (int marker = 0; marker < 2; marker++) {
            wheel.newTimeout(timeout -> reached.release(), 0, TimeUnit.NANOSECONDS);
            reached.acquire();
        }
        return answer;
    }

    static long heapInUse() {
        System.gc();
        return ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getCollectionUsage() != null)
            .mapToLong(pool -> pool.getCollectionUsage().getUsed()).sum();
    }

    static long allocated() {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        return Arrays.stream(threads.getThreadAllocatedBytes(threads.getAllThreadIds())).sum();
    }
}
