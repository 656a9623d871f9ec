/* Collects and reports a victim's samples. */
#include "runtime/samples.h"

#include "runtime/job.h"
#include "runtime/observer.h"
#include "runtime/probes.h"
#include "runtime/team.h"

struct samples samples_of(struct job *job, size_t count, uint64_t warmup) {
    return (struct samples){
        job_memory(job, count * sizeof(uint32_t)), count, 0, warmup, false, job};
}

/* Applies the period and the deadline that the experiment gave a workload without its own. */
static uint64_t response_of(const struct samples *samples, uint64_t ticks) {
    struct releases *releases = &running_of(samples->job)->releases;
    if (releases->period != 0) {
        return release_end(releases, samples_are_counting(samples));
    }
    if (samples_are_counting(samples)) {
        releases_count(releases, ticks);
    }
    return ticks;
}

enum step samples_add(struct samples *samples, uint64_t ticks) {
    if (running_of(samples->job)->releases.deadline != 0) {
        ticks = response_of(samples, ticks);
    }
    if (!samples_are_counting(samples)) {
        if (--samples->warmup == 0) {
            team_announce(PHASE_TIMING);
            observer_begin();
        }
    } else if (samples->taken < samples->wanted) {
        samples->overflowed |= ticks > UINT32_MAX;
        samples->ticks[samples->taken++] = ticks;
        probe_sample(ticks);
    }
    return samples->taken == samples->wanted ? job_measured(samples->job) : STEP_BUSY;
}

void samples_report(struct job *job, const struct samples *samples) {
    if (samples->overflowed) {
        job_fail(job, "took a sample that does not fit 32 bits of the timer");
    }
    if (!job_point_is_void()) {
        releases_report(job, &running_of(job)->releases);
        job_report_series(job, "latency", samples->ticks, samples->taken);
    }
}
