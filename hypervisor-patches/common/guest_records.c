/* Checks a guest's record against its rights. */
#include "common/guest_records.h"

#include "common/console.h"
#include "common/mailbox.h"
#include "common/rights.h"

struct word {
    const char *start;
    size_t length;
};

static bool has_panicked[R5_PARTITION + 1];

/* Finds a word as the runner does, for which several spaces count as one. */
static struct word word_of(const char *text, unsigned index) {
    for (;; index--) {
        struct word word = {text, 0};
        for (; *text != '\0' && *text != ' '; text++) {
            word.length++;
        }
        if (index == 0) {
            return word;
        }
        while (*text == ' ') {
            text++;
        }
    }
}

static bool is(struct word word, const char *text) {
    size_t same = 0;
    while (same < word.length && word.start[same] == text[same]) {
        same++;
    }
    return same == word.length && text[same] == '\0';
}

static bool may_write(unsigned partition, const char *text) {
    struct word kind = word_of(text, 0);
    bool is_control = partition == JOSTLE_CONTROL_PARTITION;
    if ((is_control && !rights_are_sealed()) || is(kind, "void")) {
        return true;
    }
    if (is(kind, "value") || is(kind, "series") || is(kind, "output")) {
        struct word job = word_of(text, 2);
        return rights_has_job(partition, job.start, job.length);
    }
    if (is(kind, "panic") || is(kind, "callers")) {
        return is(word_of(text, 1), (const char[]){(char)('0' + partition), '\0'});
    }
    return is_control && is(kind, "end");
}

int64_t guest_record(unsigned partition, const char *text, size_t length) {
    /* It is copied first, since a guest's DMA could change it after the check. A record's mark
     * inside it would let the guest frame a record of its own. */
    char own[JOSTLE_MAX_RECORD + 1];
    for (size_t index = 0; index < length; index++) {
        char character = text[index];
        bool ends_mark = character == 'J' && index != 0 && own[index - 1] == '@';
        own[index] = (char)(character == '\0' || ends_mark ? '?' : character);
    }
    own[length] = '\0';
    if (!may_write(partition, own)) {
        return -JOSTLE_NOT_ALLOWED;
    }
    console_record(own, length);
    has_panicked[partition] |= is(word_of(own, 0), "panic");
    if (is(word_of(own, 0), "end")) {
        rights_unseal();
    }
    return 0;
}

bool guest_has_panicked(unsigned partition) {
    return has_panicked[partition];
}
