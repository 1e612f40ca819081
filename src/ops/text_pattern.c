#include "ops/text_pattern.h"

#include "kernels/variant.h"

enum { MOST_CHOICES = 256 };

/* Effort counts 1 for a byte of a run. A narrow pattern may spend what RE2 would on a short string,
 * and a wide one, which stands in for Python's `re`, far more. */
enum { STEP_EFFORT = 4, ROW_EFFORT = 80, MATCH_EFFORT = 64, WIDE_EFFORT_TIMES = 32 };

static bool is_valid(const tow_pattern_step *step, int64_t count, int group_count) {
    switch (step->action) {
    case TOW_PATTERN_RUN: return step->number >= 0 && step->number <= step->most;
    case TOW_PATTERN_FORK:
    case TOW_PATTERN_JUMP: return step->number >= 0 && step->number < count;
    case TOW_PATTERN_MARK: return step->number >= 2 && step->number / 2 <= group_count;
    default: return step->action >= 0 && step->action <= TOW_PATTERN_DONE;
    }
}

/* Visits each step that can be reached before a character is taken. */
static void find_openers(tow_pattern *pattern) {
    bool seen[TOW_PATTERN_MOST_STEPS] = {0};
    int32_t waiting[TOW_PATTERN_MOST_STEPS + 1] = {0};
    for (int count = 1; count > 0;) {
        const int32_t index = waiting[--count];
        if (seen[index]) continue;
        seen[index] = true;
        const tow_pattern_step *const step = &pattern->steps[index];
        const bool is_run = step->action == TOW_PATTERN_RUN;
        const bool is_done = step->action == TOW_PATTERN_DONE;
        const bool jumps = step->action == TOW_PATTERN_JUMP;
        for (int point = 0; point < TOW_PATTERN_POINTS; point++)
            pattern->openers[point < 128 ? point : 0xC0 | point >> 6] |=
                is_done || (is_run && step->members[point]);
        if (jumps || step->action == TOW_PATTERN_FORK) waiting[count++] = step->number;
        if (!jumps && !is_done && !(is_run && step->number > 0)) waiting[count++] = index + 1;
    }
}

bool tow_pattern_init(tow_pattern *pattern, const tow_pattern_step *steps, int64_t count,
                      int group_count, bool is_wide) {
    if (count < 1 || count > TOW_PATTERN_MOST_STEPS || group_count < 0 ||
        group_count > TOW_PATTERN_MOST_GROUPS || steps[count - 1].action != TOW_PATTERN_DONE)
        return false;
    for (int64_t i = 0; i < count; i++)
        if (!is_valid(&steps[i], count, group_count)) return false;
    *pattern = (tow_pattern){
        .steps = steps, .group_count = group_count, .is_wide = is_wide, .first = steps};
    while (pattern->first->action == TOW_PATTERN_MARK) pattern->first++;
    find_openers(pattern);
    return true;
}

typedef enum alphabet { ASCII, TWO_BYTES, NOT_PLAIN } alphabet;

static inline alphabet alphabet_of(tow_span string) {
    uint64_t marks = ~UINT64_C(0);
    if (string.size >= 8) { /* Marks each byte that is below the space, or is not ASCII. */
        marks = 0;
        for (int64_t at = 0; at < string.size; at += 8) {
            const char *const bytes = (const char *)string.bytes + tow_min(at, string.size - 8);
            marks |= (tow_load_word(bytes) - TOW_BYTES_OF_ONE * ' ') | tow_load_word(bytes);
        }
    }
    if (!(marks & TOW_BYTES_OF_ONE << 7)) return ASCII;
    alphabet found = ASCII;
    for (int64_t at = 0; at < string.size; at++) {
        const uint8_t byte = string.bytes[at];
        if (byte < ' ' && byte != '\t') return NOT_PLAIN;
        if (byte < 128) continue;
        at++;
        if (byte < 0xC2 || byte > 0xDF || at == string.size ||
            tow_text_starts_character(string.bytes[at]))
            return NOT_PLAIN;
        found = TWO_BYTES;
    }
    return found;
}

/* What to try when a path fails: `step` at each place from `at` down to `lowest`. With no `step`,
 * mark number `lowest` only gets back its value, `at`. */
typedef struct choice {
    const tow_pattern_step *step;
    int32_t at, lowest;
} choice;

typedef struct matcher {
    const tow_pattern *pattern;
    const uint8_t *bytes;
    int32_t size;
    bool is_ascii;
    int64_t effort_left;
    int32_t *marks;
    choice *choices;
} matcher;

/* Apart from the matcher, so that it can stay in registers. */
typedef struct matcher_memory {
    int32_t marks[2 * (TOW_PATTERN_MOST_GROUPS + 1)];
    choice choices[MOST_CHOICES];
} matcher_memory;

/* False if the string is left. */
SPECIALISED bool matcher_init(matcher *self, matcher_memory *memory, const tow_pattern *pattern,
                              tow_span string) {
    const alphabet used = string.size < INT32_MAX ? alphabet_of(string) : NOT_PLAIN;
    if (used == NOT_PLAIN || (used == TWO_BYTES && !pattern->is_wide)) return false;
    *self = (matcher){.pattern = pattern,
                      .bytes = string.bytes,
                      .size = (int32_t)string.size,
                      .is_ascii = used == ASCII,
                      .effort_left =
                          (ROW_EFFORT + string.size) * (pattern->is_wide ? WIDE_EFFORT_TIMES : 1),
                      .marks = memory->marks,
                      .choices = memory->choices};
    return true;
}

/* Of the character that starts at `at`. */
SPECIALISED bool is_member(const matcher *self, const tow_pattern_step *step, int32_t at) {
    const uint8_t *const bytes = self->bytes + at;
    const bool is_pair = bytes[0] >= 128 && at + 1 < self->size;
    return step->members[is_pair ? (bytes[0] & 31) << 6 | (bytes[1] & 63) : bytes[0]];
}

/* Where the character before `at` starts. */
SPECIALISED int32_t before(const matcher *self, int32_t at) {
    return at - 1 - (at > 1 && self->bytes[at - 1] >= 128);
}

/* The first place at which a run may end and the last, which is the lesser if it may not. */
typedef struct run_ends {
    int32_t first, last;
} run_ends;

SPECIALISED run_ends find_ends(const matcher *self, const tow_pattern_step *step, int32_t at) {
    run_ends ends = {INT32_MAX, at};
    if (self->is_ascii) {
        const int32_t stop = step->most < self->size - at ? at + step->most : self->size;
        while (ends.last < stop && step->members[self->bytes[ends.last]]) ends.last++;
        if (ends.last - at >= step->number) ends.first = at + step->number;
        return ends;
    }
    for (int32_t count = 0;; count++) {
        if (count == step->number) ends.first = ends.last;
        if (count == step->most || ends.last == self->size || !is_member(self, step, ends.last))
            return ends;
        ends.last += 1 + (self->bytes[ends.last] >= 128 && ends.last + 1 < self->size);
    }
}

SPECIALISED bool is_boundary(const matcher *self, const tow_pattern_step *step, int32_t at) {
    return (at > 0 && is_member(self, step, before(self, at))) !=
           (at < self->size && is_member(self, step, at));
}

/* Back to the latest choice of a step. Returns the new top. */
SPECIALISED choice *undo_marks(matcher *self, choice *top) {
    for (; top > self->choices && !top[-1].step; top--) self->marks[top[-1].lowest] = top[-1].at;
    return top;
}

/* Sets the marks of a match that begins at `at`. If it is absent, they are as they were. */
SPECIALISED tow_pattern_outcome match_at(matcher *self, int32_t at) {
    const tow_pattern_step *const steps = self->pattern->steps, *next = steps;
    choice *top = self->choices;
    for (; self->effort_left > 0 && top < self->choices + MOST_CHOICES;
         self->effort_left -= STEP_EFFORT) {
        const tow_pattern_step *const step = next++;
        bool holds = true;
        if (step->action == TOW_PATTERN_RUN) {
            const run_ends ends = find_ends(self, step, at);
            self->effort_left -= ends.last - at;
            if (ends.first < ends.last)
                *top++ = (choice){next, before(self, ends.last), ends.first};
            holds = ends.first <= ends.last;
            at = ends.last;
        } else if (step->action == TOW_PATTERN_DONE) {
            self->marks[1] = at;
            self->effort_left += MATCH_EFFORT;
            return TOW_PATTERN_FOUND;
        } else if (step->action == TOW_PATTERN_MARK) {
            *top++ = (choice){NULL, self->marks[step->number], step->number};
            self->marks[step->number] = at;
        } else if (step->action == TOW_PATTERN_FORK) {
            *top++ = (choice){&steps[step->number], at, at};
        } else if (step->action == TOW_PATTERN_JUMP) {
            next = &steps[step->number];
        } else if (step->action == TOW_PATTERN_BOUNDARY) {
            holds = is_boundary(self, step, at);
        } else {
            holds = at == (step->action == TOW_PATTERN_START ? 0 : self->size);
        }
        if (holds) continue;

        top = undo_marks(self, top);
        if (top == self->choices) return TOW_PATTERN_ABSENT;
        next = top[-1].step;
        at = top[-1].at;
        if (at > top[-1].lowest) {
            top[-1].at = before(self, at);
        } else {
            top--;
        }
    }
    return TOW_PATTERN_LEFT;
}

/* The first match that begins at `at` or later. */
SPECIALISED tow_pattern_outcome search(matcher *self, int32_t at) {
    const tow_pattern *const pattern = self->pattern;
    const tow_pattern_step *const first = pattern->first;
    for (int i = 2; i < 2 * (pattern->group_count + 1); i++) self->marks[i] = -1;
    for (; at <= self->size; at++) {
        /* No opener lies inside a character. */
        while (at < self->size && !pattern->openers[self->bytes[at]]) at++;
        self->marks[0] = at;
        const tow_pattern_outcome found = match_at(self, at);
        if (found != TOW_PATTERN_ABSENT || first->action == TOW_PATTERN_START) return found;
        /* A start later in the same run could only reach places that have just failed. */
        if (first->action == TOW_PATTERN_RUN && first->most == INT32_MAX)
            at = find_ends(self, first, at).last;
    }
    return TOW_PATTERN_ABSENT;
}

static inline tow_text_bounds group_of(const matcher *self, int64_t group) {
    const tow_text_bounds bounds = {self->marks[2 * group], self->marks[2 * group + 1]};
    return bounds.begin < 0 || bounds.end < bounds.begin ? (tow_text_bounds){-1, -1} : bounds;
}

typedef struct groups_job {
    tow_column text;
    const tow_pattern *pattern;
    tow_text_bounds *groups;
    uint8_t *outcomes;
} groups_job;

static tow_status find_in_piece(void *context, tow_piece piece) {
    const groups_job job = *(const groups_job *)context;
    const int64_t length = tow_column_length(job.text);
    tow_text_rows rows = tow_text_rows_at(job.text, piece.begin);
    matcher_memory memory;
    for (int64_t row = piece.begin; row < piece.end; row++) {
        const tow_span string = tow_text_rows_next(&rows);
        matcher self;
        tow_pattern_outcome found = TOW_PATTERN_ABSENT;
        if (string.size >= 0)
            found = matcher_init(&self, &memory, job.pattern, string) ? search(&self, 0)
                                                                      : TOW_PATTERN_LEFT;
        job.outcomes[row] = (uint8_t)found;
        for (int i = 0; i < job.pattern->group_count; i++)
            job.groups[i * length + row] =
                found == TOW_PATTERN_FOUND ? group_of(&self, i + 1) : (tow_text_bounds){-1, -1};
    }
    return TOW_OK;
}

tow_status tow_text_find_groups(tow_call *call, tow_column text, const tow_pattern *pattern,
                                tow_text_bounds *groups, uint8_t *outcomes) {
    groups_job job = {.text = text, .pattern = pattern, .groups = groups};
    job.outcomes = outcomes;
    return tow_parallel_for(&call->caller, tow_column_length(text), tow_text_step(call),
                            find_in_piece, &job);
}

bool tow_pattern_accepts(const tow_pattern *pattern, tow_span replacement) {
    for (int64_t i = 0; i < replacement.size; i++) {
        if (replacement.bytes[i] != '\\') continue;
        const int group = ++i < replacement.size ? replacement.bytes[i] - '0' : -1;
        if (group < 0 || group > tow_min(9, pattern->group_count)) return false;
    }
    return true;
}

SPECIALISED void put_replacement(const matcher *self, tow_span replacement, const uint8_t *limit,
                                 tow_text_writer *to) {
    for (int64_t i = 0; i < replacement.size; i++) {
        if (replacement.bytes[i] != '\\') {
            tow_text_repeat(to, replacement.bytes[i], 1);
            continue;
        }
        const tow_text_bounds group = group_of(self, replacement.bytes[++i] - '0');
        if (group.begin >= 0)
            tow_text_put(to, (tow_span){self->bytes + group.begin, group.end - group.begin}, limit);
    }
}

bool tow_pattern_substitute(const tow_pattern *pattern, tow_span replacement, tow_span string,
                            const uint8_t *limit, tow_text_writer *to) {
    matcher_memory memory;
    matcher self;
    if (!matcher_init(&self, &memory, pattern, string)) return false;
    for (int32_t done = 0;; done = self.marks[1]) {
        const tow_pattern_outcome found = search(&self, done);
        if (found == TOW_PATTERN_LEFT ||
            (found == TOW_PATTERN_FOUND && self.marks[0] == self.marks[1]))
            return false;
        const int32_t kept = (found == TOW_PATTERN_FOUND ? self.marks[0] : self.size) - done;
        tow_text_put(to, (tow_span){string.bytes + done, kept}, limit);
        if (found == TOW_PATTERN_ABSENT) return true;
        put_replacement(&self, replacement, limit, to);
    }
}
