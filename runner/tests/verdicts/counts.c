/* jostle
role = "victim"
summary = "Reports the latencies and the count that it is given"

[parameters]
samples = { type = "count", default = 10, min = 1, max = 100, help = "of latency" }
retries = { type = "count", default = 7, help = "that it reports" }
*/

#include "runtime/samples.h"

static struct samples samples;

static void setup(struct job *job) {
    samples = samples_of(job, job->parameters->samples, 0);
}

static enum step step(struct job *job) {
    (void)job;
    return samples_add(&samples, 100);
}

static void finish(struct job *job) {
    job_report(job, "retries", job->parameters->retries);
    job_report(job, "bus_errors", job->parameters->retries); /* named like a counter */
    samples_report(job, &samples);
}

WORKLOAD(.setup = setup, .step = step, .finish = finish);
