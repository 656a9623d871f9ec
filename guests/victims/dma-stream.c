/* jostle
role = ["victim", "stressor"]
summary = "A camera, a display or a radio: a DMA master in the fabric that moves a frame in each period"

[parameters]
master = { type = "master", of = "fabric", default = "hp3", help = "the port that it sits on" }
operation = { type = "choice", of = ["read", "write"], default = "write", help = "a camera or a receiver writes, and a display reads" }
line = { type = "size", default = "1KiB", min = "1B", max = "8MiB", help = "of one line; the bus moves whole beats of 16 B" }
lines = { type = "count", default = 32, min = 1, max = 1_000_000, help = "in a frame" }
period = { type = "time", default = "100us", min = "5us", max = "1s", help = "between the releases of frames" }
deadline = { type = "time", default = "0us", help = "from a frame's release to its end; zero for the period" }
fifo = { type = "size", default = "4KiB", min = "16B", help = "of the device's FIFO" }
frame_blanking = { type = "time", default = "0us", help = "the pause after a frame's last line; zero for 4% of the period, and at least 2us" }
line_blanking = { type = "time", default = "0us", help = "the pause after each line" }
burst = { type = "size", from_board = "min(256, fifo // 4)", min = "16B", max = "4KiB", step = "16B", help = "of one transaction" }
in_flight = { type = "count", default = 8, min = 1, max = 16, help = "transactions at a time" }
span = { type = "size", from_board = "min(lines * ceil(line / 16) * 16, 16 * 1024 * 1024)", min = "16B", help = "of the buffer that the lines fill in turn" }
qos = { type = "count", default = 0, max = 15, search = [0, 0], help = "AxQOS" }
samples = { type = "count", default = 32, min = 1, max = 1_000_000, split = true, help = "frames that are timed" }

[needs]
master = { name = "master" }
memory = "max(span, line) + 8 * min(samples, 65536) + 4 * 4096"
most_cores = "1"
offloaded = true

[needs.refuse.period]
when = "(period - frame_blanking - lines * line_blanking) * fabric_clock < lines * ceil(line / 16) * 10**12"
say = "the port moves 16 B in each cycle of fabric.clock, which is too slow for these lines in this period"
nearest = "ceil((lines * ceil(line / 16) * 10**12 / fabric_clock + frame_blanking + lines * line_blanking) / 1000) * 1000"

[needs.refuse.deadline]
when = "deadline > period"
say = "a frame is due by the end of its period at the latest"
nearest = "period"

[needs.refuse.burst]
when = "min(burst, line) > fifo // 16 * 16"
say = "a whole burst must fit the FIFO"
nearest = "fifo // 16 * 16"
*/

/* The DMA block paces the stream and counts its misses, so no core is needed from start to stop.
 * docs/guides/streams.md describes the device. */
#include <inttypes.h>

#include "cache.h"
#include "cpu.h"
#include "drivers/traffic_stream.h"
#include "runtime/dma.h"
#include "runtime/host.h"
#include "runtime/interrupts.h"

/* The default pause after a frame. 1080p video has 45 idle lines in 1125, and the least pause lets
 * an idle board answer the frame's last burst. */
#define BLANKING_DIVISOR  25
#define LEAST_BLANKING_PS 2000000

#define ONE_CYCLE           (1ULL << 32)
#define CLOCK_ERROR_DIVISOR 100

static struct dma_channel channel;
static struct stream_timing timing;
static uint64_t hertz;
static uint64_t buffer_beats;
static uint32_t *last_word, *peaks, *responses;
static uint32_t kept;
static bool is_started, has_samples;

/* The fabric's count of cycles, read at some time between two readings of the timer. */
static struct clock_reading { uint64_t before, cycles, after; } first_reading;

static struct clock_reading read_clocks(void) {
    struct clock_reading reading = {.before = timer_now()};
    reading.cycles = traffic_master_cycles(channel.registers);
    reading.after = timer_now() + 1;
    return reading;
}

/* Returns the fabric's rate to the nearest 10 Hz, so that 33.333333 MHz times 3 gives 100 MHz. */
static uint64_t fabric_hertz(struct job *job) {
    int64_t rate = hypercall(JOSTLE_FABRIC_CLOCK, 0, 0, 0);
    if (rate <= 0) {
        job_fail(job, "cannot learn the fabric's clock: %s", host_error(rate));
    }
    return (rate + 5) / 10 * 10;
}

/* Converts a time of up to a second to units of 2^-32 cycles. */
static uint64_t cycles_in(uint64_t picoseconds) {
    const uint64_t unit = 100000000; /* a cycle, in nanoseconds times tens of hertz */
    uint64_t product = picoseconds / 1000 * (hertz / 10) + picoseconds % 1000 * (hertz / 10) / 1000;
    return product / unit * ONE_CYCLE + product % unit * ONE_CYCLE / unit;
}

static uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

/* Returns `time` less `pause`, but shortens the pause if less than `least` would be left. */
static uint64_t without_pause(uint64_t time, uint64_t pause, uint64_t least) {
    return larger(time, least + pause) - pause;
}

static struct stream_timing timing_of(struct job *job) {
    const struct parameters *p = job->parameters;
    uint64_t line_beats = (p->line + TRAFFIC_BEAT_BYTES - 1) / TRAFFIC_BEAT_BYTES;
    uint64_t period = cycles_in(p->period);
    if (p->lines * line_beats > period / ONE_CYCLE) {
        job_fail(job, "is too fast for a port at %" PRIu64 " Hz; lengthen its period", hertz);
    }
    uint64_t frame_blanking = p->frame_blanking != 0
                                  ? p->frame_blanking
                                  : larger(p->period / BLANKING_DIVISOR, LEAST_BLANKING_PS);
    uint64_t line_blanking = cycles_in(p->line_blanking);
    uint64_t shortest_line = line_beats * ONE_CYCLE;
    uint64_t line_time = without_pause(period, cycles_in(frame_blanking),
                                       p->lines * (shortest_line + line_blanking)) /
                         p->lines;
    line_time = line_time < period / p->lines ? line_time : period / p->lines;
    return (struct stream_timing){
        .period = period,
        .line_time = line_time,
        .beat_time = without_pause(line_time, line_blanking, shortest_line) / line_beats,
        .lines = p->lines,
        .line_beats = line_beats,
        .fifo_beats = p->fifo / TRAFFIC_BEAT_BYTES,
        .deadline = larger((p->deadline != 0 ? cycles_in(p->deadline) : period) / ONE_CYCLE, 1),
        .delay = job->is_victim ? job_phase(job, period / ONE_CYCLE) : 0,
    };
}

static void setup(struct job *job) {
    const struct parameters *p = job->parameters;
    channel = dma_claim_traffic_master(job, p->master);
    if (!traffic_stream_probe(channel.registers)) {
        dma_fail(job, &channel,
                 "is a DMA block of version 1.0, which has no streams; run jostle build and "
                 "jostle flash again");
    }
    hertz = fabric_hertz(job);
    timing = timing_of(job);

    uint64_t buffer_lines = larger(p->span / TRAFFIC_BEAT_BYTES / timing.line_beats, 1);
    buffer_beats = buffer_lines * timing.line_beats;
    struct dma_buffer buffer = dma_allocate(job, buffer_beats * TRAFFIC_BEAT_BYTES);
    dma_check_traffic_master(job, &channel, buffer);
    last_word = (uint32_t *)(buffer.cpu + buffer_beats * TRAFFIC_BEAT_BYTES) - 1;
    *last_word = 0;
    cache_flush(last_word, sizeof *last_word);

    uint32_t depth = traffic_master_sample_depth(channel.registers);
    kept = p->samples < depth ? p->samples : depth;
    peaks = job_memory(job, kept * sizeof *peaks);
    responses = job_memory(job, kept * sizeof *responses);
    traffic_stream_configure(
        channel.registers,
        &(struct traffic){
            .operation = p->operation == OPERATION_READ ? TRAFFIC_READ : TRAFFIC_WRITE,
            .base = buffer.bus,
            .pages = buffer_lines,
            .payload = p->burst,
            .in_flight = p->in_flight,
            .qos = p->qos,
        },
        &timing);
    is_started = has_samples = false;
    first_reading = read_clocks();
}

static enum step step_victim(struct job *job) {
    if (!is_started) {
        is_started = true;
        traffic_master_start(channel.registers, job->parameters->samples, true);
        interrupt_arm(channel.interrupt);
    }
    if (has_samples || !interrupt_fired(channel.interrupt)) {
        return STEP_WAITING;
    }
    if (!traffic_master_is_busy(channel.registers)) {
        dma_fail(job, &channel, "refused its settings");
    }
    has_samples = true;
    return job_measured(job);
}

static enum step step_stressor(struct job *job) {
    if (!is_started) {
        is_started = true;
        traffic_master_start(channel.registers, 0, false);
    }
    job->progress = traffic_stream_beats_moved(channel.registers);
    job->warm = job->progress != 0;
    return job->is_hosted && job->warm ? STEP_WAITING : STEP_BUSY;
}

static enum step step(struct job *job) {
    return job->is_victim ? step_victim(job) : step_stressor(job);
}

static void stop(struct job *job) {
    (void)job;
    traffic_master_stop(channel.registers);
}

/* A design that runs from another clock would make the stream slower or faster than was asked. */
static void check_clock(struct job *job) {
    struct clock_reading last = read_clocks();
    double ticks =
        (double)(last.cycles - first_reading.cycles) * (double)timer_hertz() / (double)hertz;
    double error = ticks / CLOCK_ERROR_DIVISOR;
    if (ticks + error + (double)first_reading.after < (double)last.before ||
        ticks - error + (double)first_reading.before > (double)last.after) {
        dma_fail(job, &channel, "does not run at fabric.clock; run jostle selftest");
    }
}

/* The block's pattern numbers the words, so the last of a beat is never zero. */
static void check_buffer_was_filled(struct job *job) {
    cache_flush(last_word, sizeof *last_word);
    if (job->parameters->operation == OPERATION_WRITE && *last_word == 0 &&
        traffic_stream_beats_moved(channel.registers) >= buffer_beats) {
        dma_fail(job, &channel, "did not deliver its frames");
    }
}

static void report_frames(struct job *job) {
    struct stream_results results = traffic_stream_results(channel.registers);
    bool reads = job->parameters->operation == OPERATION_READ;
    traffic_master_read_samples(channel.registers, peaks, responses, kept);
    for (uint32_t frame = 0; frame < kept; frame++) {
        bool fits = peaks[frame] <= UINT32_MAX / TRAFFIC_BEAT_BYTES;
        peaks[frame] = fits ? peaks[frame] * TRAFFIC_BEAT_BYTES : UINT32_MAX;
    }
    job_report(job, "clock_hz", hertz);
    job_report(job, "deadline", timing.deadline);
    job_report(job, "longest_response", results.longest_response);
    job_report(job, "deadline_misses", results.missed_frames);
    job_report(job, "released_frames", results.frames);
    job_report(job, "late_frames", results.late_frames);
    job_report(job, reads ? "fifo_underruns" : "fifo_overflows", results.fifo_misses);
    job_report(job, "fifo_peak", (uint64_t)results.fifo_peak_beats * TRAFFIC_BEAT_BYTES);
    job_report(job, "fifo_size", (uint64_t)timing.fifo_beats * TRAFFIC_BEAT_BYTES);
    job_report_series(job, "latency", responses, kept);
    job_report_series(job, "fifo_use", peaks, kept);
}

static void finish(struct job *job) {
    stop(job); /* the runtime stops only victims */
    if (job_point_is_void()) {
        return;
    }
    dma_wait_for_traffic_master(job, &channel);
    check_clock(job);
    check_buffer_was_filled(job);
    if (job->is_victim) {
        report_frames(job);
    } else {
        job_report(job, "progress_bytes", TRAFFIC_BEAT_BYTES);
    }
}

WORKLOAD(.setup = setup, .step = step, .stop = stop, .finish = finish);
