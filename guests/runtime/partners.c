#include "runtime/partners.h"

#include "runtime/job.h"
#include "runtime/team.h"

void partners_meet(struct job *job) {
    unsigned complete = (TEAM->milestones++ / job->ranks + 1) * job->ranks;
    cpu_send_event();
    while (TEAM->milestones < complete) {
        if (job_point_is_void()) {
            escape_to(&running_of(job)->escape);
        }
        job_check_deadline(job);
        cpu_wait_for_event();
    }
}
