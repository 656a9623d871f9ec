/* A periodic task: periodic PERIOD_US JOBS BUSY_US MEBIBYTES [TIMES_FILE]
 *
 * Each job spins for some CPU time, then multiplies a matrix of that size by a vector, as a DNN's
 * layer does. The file gets each job's time in milliseconds. A late job skips what it missed. */

#include <errno.h>
#include <stdio.h>

#include "system.h"

#define WIDTH 1024

static float inputs[WIDTH];
static volatile float output;

static void infer(const float *weights, size_t rows) {
    float sums[WIDTH] = {0};
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < WIDTH; column++) {
            sums[column] += weights[row * WIDTH + column] * inputs[row % WIDTH];
        }
    }
    for (size_t column = 0; column < WIDTH; column++) {
        output += sums[column];
    }
}

static void spin(int64_t duration) {
    int64_t end = read_clock(CLOCK_THREAD_CPUTIME_ID) + duration;
    while (read_clock(CLOCK_THREAD_CPUTIME_ID) < end) {
    }
}

int main(int count, char **arguments) {
    errno = EINVAL;
    must(count == 5 || count == 6, "run without PERIOD_US JOBS BUSY_US MEBIBYTES [TIMES_FILE]");
    int64_t period = whole_number(arguments[1]) * MICROSECOND;
    must(period > 0, "run with a period of zero");
    int64_t jobs = whole_number(arguments[2]);
    int64_t busy = whole_number(arguments[3]) * MICROSECOND;
    size_t rows = (whole_number(arguments[4]) << 20) / sizeof inputs;
    FILE *times = fopen(count == 6 ? arguments[5] : "/dev/null", "w");
    must(times != NULL, "create the file of times");
    setlinebuf(times); /* a signal may end it at any time */

    static float *weights;
    weights = allocate(rows, sizeof inputs);
    for (size_t index = 0; index < rows * WIDTH; index++) {
        weights[index] = inputs[index % WIDTH] = (float)(index % 7) - 3;
    }
    int64_t release = now();
    for (int64_t job = 0; job < jobs; job++) {
        release += ((now() - release) / period + 1) * period;
        sleep_until(release);
        int64_t began = now();
        spin(busy);
        infer(weights, rows);
        fprintf(times, "%.4f\n", (double)(now() - began) / MILLISECOND);
    }
    return fclose(times) != 0;
}
