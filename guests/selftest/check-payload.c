/* jostle
role = "victim"
summary = "Copies a pattern with each channel of a master, and compares every byte"

[parameters]
master = { type = "master", of = "any", default = "fpd-dma", help = "the one to try" }

[needs]
master = { name = "master" }
free_channels_of = ["master"]
*/

#include "cache.h"
#include "selftest/check_helpers.h"
#include "selftest/dma_copy.h"

#define MAX_CHANNELS 8
#define WORDS        (PAGE / sizeof(uint64_t))
#define PAYLOAD      (PAGE - MIN_COPY) /* the rest of the page must stay as it was */

static void run_check(struct job *job) {
    uint32_t bus_errors[MAX_CHANNELS], wrong_words[MAX_CHANNELS] = {0};
    unsigned channels = board_masters[job->parameters->master].channels;
    struct dma_buffer source = dma_allocate(job, PAGE), sink = dma_allocate(job, PAGE);
    uint64_t *sent = (uint64_t *)source.cpu, *arrived = (uint64_t *)sink.cpu;

    for (unsigned index = 0; index < channels; index++) {
        struct dma_channel channel = dma_copy_claim(job, job->parameters->master, index);
        for (unsigned word = 0; word < WORDS; word++) {
            sent[word] = (job->seed + index * WORDS + word) * 0x9E3779B97F4A7C15UL;
            arrived[word] = ~sent[word];
        }
        cache_flush(sent, PAGE);
        cache_flush(arrived, PAGE);
        bus_errors[index] = !dma_try_copy(job, &channel, sink.bus, source.bus, PAYLOAD);
        cache_flush(arrived, PAGE);
        for (unsigned word = 0; word < WORDS; word++) {
            bool is_payload = word < PAYLOAD / sizeof *sent;
            wrong_words[index] += arrived[word] != (is_payload ? sent[word] : ~sent[word]);
        }
    }
    job_report(job, "payload", PAYLOAD);
    job_report(job, "source", source.bus);
    job_report_series(job, "bus_errors", bus_errors, channels);
    job_report_series(job, "wrong_words", wrong_words, channels);
}

SELFTEST(run_check);
