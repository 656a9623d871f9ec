#include "plan.h"

#include <stdio.h>
#include <stdlib.h>

#include "system.h"

struct plan plan;

static char *word(FILE *file) {
    char *text = NULL;
    size_t size = 0;
    must(getdelim(&text, &size, '\0', file) > 0, "read the plan");
    return text;
}

static int64_t number(FILE *file) {
    char *text = word(file);
    int64_t value = whole_number(text);
    free(text);
    return value;
}

static char **words(FILE *file) {
    int64_t count = number(file);
    char **list = allocate(count + 1, sizeof *list);
    for (int64_t index = 0; index < count; index++) {
        list[index] = word(file);
    }
    return list;
}

static void read_cores(FILE *file, cpu_set_t *cores) {
    for (int64_t left = number(file); left > 0; left--) {
        int64_t core = number(file);
        CPU_SET(core, cores);
    }
}

static void read_event(FILE *file, struct event *event) {
    event->exists = number(file);
    event->type = number(file);
    event->config = number(file);
}

static void read_group(FILE *file, struct group *group) {
    group->is_gang = number(file);
    group->priority = (int)number(file);
    group->partition = (int)number(file);
    read_cores(file, &group->cores);
    group->freezer = word(file);
}

static void read_program(FILE *file, struct program *program) {
    program->group = (int)number(file);
    read_cores(file, &program->cores);
    program->delay = number(file);
    program->awaited = number(file);
    program->may_fail = number(file);
    program->folder = word(file);
    program->log = word(file);
    program->joins = words(file);
    program->command = words(file);
}

void plan_read(const char *path) {
    FILE *file = fopen(path, "re");
    must(file != NULL, "open the plan");
    plan.enforced = number(file);
    plan.priority = (int)number(file);
    read_cores(file, &plan.cores);
    plan.duration = number(file);
    plan.frozen = word(file);
    plan.thawed = word(file);
    plan.trace = word(file);
    read_event(file, &plan.metered);
    read_event(file, &plan.budgeted);
    plan.allowance = number(file);
    plan.period = number(file);
    plan.group_count = (int)number(file);
    plan.groups = allocate(plan.group_count, sizeof *plan.groups);
    for (int group = 0; group < plan.group_count; group++) {
        read_group(file, &plan.groups[group]);
    }
    plan.program_count = (int)number(file);
    plan.programs = allocate(plan.program_count, sizeof *plan.programs);
    for (int program = 0; program < plan.program_count; program++) {
        read_program(file, &plan.programs[program]);
    }
    fclose(file);
}
