/* Keeps the rights of each partition for one point. */
#include "common/rights.h"

#include <stdatomic.h>

#include "board.h"
#include "common/console.h"
#include "common/features/colours.h"
#include "common/mailbox.h"
#include "common/masters.h"
#include "common/port.h"
#include "cpu.h"
#include "lib/format.h"
#include "lib/memory.h"

#define PARTITIONS  (R5_PARTITION + 1)
#define MOST_JOBS   8
#define MOST_CALLS  64
#define MICROSECOND 1000000

static struct rights {
    uint64_t colours;
    uint8_t channels[BOARD_MASTER_COUNT]; /* a mask for each master */
    uint8_t vms;                          /* a mask of partitions */
    bool has_channel;
    bool may_inspect;
    bool is_coloured;
    bool has_offended;
    unsigned job_count;
    char jobs[MOST_JOBS][JOSTLE_LABEL_SIZE];
} partitions[PARTITIONS];

static struct jostle_planned_call planned[MOST_CALLS];
static unsigned planned_count;

static unsigned point;
static atomic_bool is_sealed;
static uint64_t overdue_at;

void rights_begin_point(uint64_t number) {
    memset(partitions, 0, sizeof partitions);
    planned_count = 0;
    point = number;
}

static int64_t read_from_control(void *to, uint64_t address, size_t size) {
    uint64_t physical;
    if (!port_guest_to_physical(JOSTLE_CONTROL_PARTITION, address, size, &physical)) {
        return -JOSTLE_BAD_ARGUMENT;
    }
    memcpy(to, (const void *)physical, size);
    return 0;
}

static int64_t grant_job(struct rights *own, uint64_t address) {
    if (own->job_count == MOST_JOBS) {
        return -JOSTLE_EXHAUSTED;
    }
    /* The last byte stays zero, which ends any label. */
    int64_t error = read_from_control(own->jobs[own->job_count], address, JOSTLE_LABEL_SIZE - 1);
    own->job_count += error == 0;
    return error;
}

static int64_t grant_call(uint64_t address) {
    if (planned_count == MOST_CALLS) {
        return -JOSTLE_EXHAUSTED;
    }
    int64_t error = read_from_control(&planned[planned_count], address, sizeof *planned);
    planned_count += error == 0;
    return error;
}

static int64_t grant_channels(struct rights *own, uint64_t master, uint64_t channels) {
    if (master >= BOARD_MASTER_COUNT || channels >> board_masters[master].channels != 0) {
        return -JOSTLE_BAD_ARGUMENT;
    }
    own->channels[master] |= channels;
    own->has_channel |= channels != 0;
    return 0;
}

int64_t rights_grant(uint64_t partition, uint64_t right, uint64_t value) {
    if (partition >= PARTITIONS) {
        return -JOSTLE_BAD_ARGUMENT;
    }
    struct rights *own = &partitions[partition];
    bool is_control = partition == JOSTLE_CONTROL_PARTITION;
    if (right == JOSTLE_RIGHT_JOB) {
        return grant_job(own, value);
    }
    if (right == JOSTLE_RIGHT_CALL && is_control) {
        return grant_call(value);
    }
    if (right == JOSTLE_RIGHT_CHANNELS) {
        return grant_channels(own, value >> 32, (uint32_t)value);
    }
    if (right == JOSTLE_RIGHT_COLOURS && !(value & ~ALL_COLOURS)) {
        own->colours = value;
    } else if (right == JOSTLE_RIGHT_VMS && value >> BOARD_CORES == 0) {
        own->vms = value;
    } else if (right == JOSTLE_RIGHT_INSPECT && is_control) {
        own->may_inspect = true;
    } else {
        return -JOSTLE_BAD_ARGUMENT;
    }
    return 0;
}

int64_t rights_seal(uint64_t timeout_us) {
    overdue_at = timer_now() + timeout_us / MICROSECOND * timer_hertz() +
                 timeout_us % MICROSECOND * timer_hertz() / MICROSECOND;
    is_sealed = true;
    return 0;
}

void rights_unseal(void) {
    is_sealed = false;
}

bool rights_are_sealed(void) {
    return is_sealed;
}

bool rights_point_is_overdue(void) {
    return is_sealed && timer_now() >= overdue_at;
}

bool rights_take_privileged_call(unsigned partition, uint64_t call, const uint64_t arguments[3]) {
    if (partition != JOSTLE_CONTROL_PARTITION) {
        return false;
    }
    for (unsigned index = 0; is_sealed && index < planned_count; index++) {
        const uint64_t *wanted = planned[index].arguments;
        if (planned[index].call == call && wanted[0] == arguments[0] && wanted[1] == arguments[1] &&
            wanted[2] == arguments[2]) {
            planned[index] = planned[--planned_count];
            return true;
        }
    }
    return !is_sealed;
}

uint64_t rights_colours(unsigned partition) {
    return partitions[partition].colours;
}

void rights_note_coloured(unsigned partition) {
    partitions[partition].is_coloured = true;
}

/* Only a guest knows how much of its RAM is in use, so it has to ask for the move. */
int64_t rights_check_colours(void) {
    int64_t result = 0;
    for (unsigned partition = 0; partition < BOARD_CORES; partition++) {
        if (partitions[partition].colours != 0 && !partitions[partition].is_coloured) {
            rights_void_point(partition, "did not move into its colours with JOSTLE_COLOUR");
            result = -JOSTLE_NOT_COLOURED;
        }
    }
    return result;
}

bool rights_has_channel(unsigned partition, uint64_t master, uint64_t channel) {
    return master < BOARD_MASTER_COUNT && channel < board_masters[master].channels &&
           partitions[partition].channels[master] >> channel & 1;
}

bool rights_has_any_channel(unsigned partition) {
    return partitions[partition].has_channel;
}

bool rights_has_job(unsigned partition, const char *label, size_t length) {
    const struct rights *own = &partitions[partition];
    for (unsigned job = 0; job < own->job_count && length < JOSTLE_LABEL_SIZE; job++) {
        size_t same = 0;
        while (same < length && own->jobs[job][same] == label[same]) {
            same++;
        }
        if (same == length && own->jobs[job][same] == '\0') {
            return true;
        }
    }
    return false;
}

bool rights_has_vm(unsigned broker, unsigned partition) {
    return partition < BOARD_CORES && partitions[broker].vms >> partition & 1;
}

bool rights_may_inspect(unsigned partition) {
    return partitions[partition].may_inspect;
}

void rights_void_point(unsigned partition, const char *did) {
    struct rights *own = &partitions[partition];
    if (own->has_offended) {
        return;
    }
    own->has_offended = true;
    char text[JOSTLE_MAX_RECORD], place[sizeof "core 4294967295"] = "the R5";
    if (partition != R5_PARTITION) {
        format(place, sizeof place, "core %u", partition);
    }
    const char *name = own->job_count != 0 ? own->jobs[0] : "guest";
    const char *others = own->job_count > 1 ? ", or a job beside it," : "";
    console_record(
        text, format(text, sizeof text, "void %u %s on %s%s %s", point, name, place, others, did));
}
