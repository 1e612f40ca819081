#include "ops/concatenate.h"
#include "trials.h"

static tow_status concatenate_trial(tow_call *call) {
    const int64_t count = 1 + draw(12);
    const char **const runs = NEW(const char *, count);
    int64_t *const starts = NEW(int64_t, count + 1);
    for (int64_t i = 0; i < count; i++) {
        const int64_t size = i && draw(4) == 0 ? 0 : draw_length();
        char *const run = NEW(char, size);
        for (int64_t at = 0; at < size; at++) run[at] = (char)(at + at / 251 + i);
        runs[i] = run;
        starts[i + 1] = starts[i] + size;
    }
    char *const out = new_output(starts[count]);
    TOW_TRY(tow_concatenate(call, runs, starts, count, out));
    for (int64_t i = 0; i < count; i++)
        CHECK(memcmp(out + starts[i], runs[i], (size_t)(starts[i + 1] - starts[i])) == 0);
    return TOW_OK;
}

int main(void) {
    RUN_TRIALS(concatenate_trial);
    return check_report();
}
